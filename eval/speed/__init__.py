"""How fast the code graph is, beside codegraph and the floors."""
