"""The graph of one state of a project, and how it is stored and kept up to date."""
