"""The speed of recall and add."""
