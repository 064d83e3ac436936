"""What carries work from one session to the next: conversations, working state and handoffs."""
