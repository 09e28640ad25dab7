"""Questions asked of the graph, answered as dataclasses."""
