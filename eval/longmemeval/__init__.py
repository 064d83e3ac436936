"""LongMemEval-S."""
