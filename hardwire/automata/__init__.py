"""Machines, and algorithms on them. No weights."""
