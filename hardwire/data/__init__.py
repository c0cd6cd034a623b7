"""Labelled words: the sample, its files, drawing one, and learning a machine from one."""
