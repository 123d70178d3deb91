"""Cheap models of the whole distribution: whether it rains, then how much."""
