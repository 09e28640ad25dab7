"""Answers as people and tools read them. Nothing here computes an answer."""
