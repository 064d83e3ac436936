"""The door for subagents, scripts and people: the command line."""
