"""Commit subjects as queries for the symbols that they changed."""
