"""LongMemCode: structural questions about five code bases, answered in SCIP ids."""
