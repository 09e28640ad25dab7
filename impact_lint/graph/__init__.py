"""Name resolution, the symbol graph and the import graph."""
