"""The redactor's false positives on real source."""
