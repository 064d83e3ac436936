"""Memories under `kill -9` and under many processes."""
