"""The vocabulary that the rest of the code plane shares: facts, expressions, kinds and the tables."""
