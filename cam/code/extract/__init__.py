"""From the text of one file to its facts, in whichever language is handed in."""
