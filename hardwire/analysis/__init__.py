"""The parts of ``analyze``: its result, and the searches behind each line of it."""
