"""The door for people: a local page."""
