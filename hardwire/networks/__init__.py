"""Weights and their update equations, one module a memory. No automata."""
