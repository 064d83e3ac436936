"""LoCoMo: long conversations between two people."""
