"""One `memory.db`: its format, rows, backup and search index."""
