"""Labelled words, and the files that hold them. One module a format."""
