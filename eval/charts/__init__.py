"""The charts in the docs."""
