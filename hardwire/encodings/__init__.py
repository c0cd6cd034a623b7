"""Automaton to network, one module a construction. Nothing here is trusted."""
