"""What reaches what: tests, callees and liveness."""
