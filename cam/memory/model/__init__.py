"""What a memory is, and the rules for its fields. Nothing here opens a database."""
