"""Readers of packaging metadata, one for each tool. None runs anything, and each passes over what is malformed."""
