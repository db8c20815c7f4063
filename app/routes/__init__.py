"""Thin routes: the signature holds the limits, and the model does the work."""
