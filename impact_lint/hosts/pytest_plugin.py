"""Test selection for pytest."""
