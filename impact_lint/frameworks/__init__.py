"""What frameworks call without naming it: one file each, listed in `registry`."""
