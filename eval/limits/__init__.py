"""Every limit, and every input that has none, tried far beyond what is usual."""
