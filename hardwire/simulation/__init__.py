"""Runs networks. It never sees an automaton, so the weights do the work."""
