"""Text to automaton, and back. One module a format."""
