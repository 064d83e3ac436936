"""The door for agent hosts: installing cam into them, and answering their hooks."""
