"""How fast the local page's views appear."""
