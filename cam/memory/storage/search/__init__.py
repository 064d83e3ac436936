"""The search index of one store, in derived tables named `search_*`. Importing its modules loads numpy."""
