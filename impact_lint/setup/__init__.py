"""`init`: starter contracts, and the editing of configuration files."""
