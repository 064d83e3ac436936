"""The multi-turn token benchmark."""
