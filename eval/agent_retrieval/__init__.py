"""edit2ripple: given an edit to one file, rank the other files that had to change."""
