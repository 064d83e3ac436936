"""The bridge: the only code that knows both the graph and the memories."""
