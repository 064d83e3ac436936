"""Memories that come from or go to other places: exports, the team's files, and the earlier tool's database."""
