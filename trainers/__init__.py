"""Reading text and making models from it."""
