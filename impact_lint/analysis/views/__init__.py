"""Whole-project views: the import graph, health, call traces and the overview that joins them."""
