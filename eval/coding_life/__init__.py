"""coding-agent-life-v1."""
