"""One resolver for all languages: from the facts of many files to the edges of one. `linker` is the way in."""
