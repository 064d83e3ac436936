"""How long storing a long conversation takes."""
