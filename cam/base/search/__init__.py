"""What both planes search with. `terms`, `passages`, `fusion` and `embedders` load no numpy."""
