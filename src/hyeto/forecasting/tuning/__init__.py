"""Searching for a model's inputs and settings, inside the training years."""
