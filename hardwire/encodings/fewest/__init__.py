"""The fewest threshold units that hold a machine, by an exact search, as a sigmoid network."""
