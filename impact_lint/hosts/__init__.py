"""Adapters for pylint, flake8 and pytest: options in, one engine call, output."""
