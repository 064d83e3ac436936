"""Questions to the graph. Each takes a connection inside one read snapshot."""
