"""The drift benchmark."""
