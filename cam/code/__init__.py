"""The code plane: discover, extract, resolve, store, query."""
