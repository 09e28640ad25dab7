"""The public API compared across versions: breaks, their stale uses, and snapshots."""
