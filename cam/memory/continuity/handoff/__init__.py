"""Consolidation without an LLM: cam writes a task folder, the host agent reasons, and cam checks and applies."""
