"""A network together with its machine and its proof, and the file that holds them."""
