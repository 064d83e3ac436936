"""Writing, revising, forgetting and browsing memories."""
