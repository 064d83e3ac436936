"""What both planes search words with: terms, passages and the fusion of rankings."""
