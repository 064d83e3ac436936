"""How long a host waits for each hook."""
