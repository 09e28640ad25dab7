"""Reachability on node numbers and bit sets: tests, consumers, callees and liveness."""
