"""Compiled loops. Importing a module here imports numba, so do it only for a large job."""
