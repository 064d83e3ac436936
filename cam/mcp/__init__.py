"""The door for a main agent: an MCP server on stdio."""
