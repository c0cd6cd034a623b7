"""Pictures of machines, networks and runs. matplotlib draws; Graphviz only places states."""
