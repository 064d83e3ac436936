"""The memory plane: store, recall, retention, revisions, turns, state, handoff."""
