"""What names and expressions mean, across files."""
