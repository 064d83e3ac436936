"""What a change bears on: other files, and tests."""
