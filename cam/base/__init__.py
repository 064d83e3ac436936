"""What both planes stand on: errors, the project root, config, SQLite, and text search."""
