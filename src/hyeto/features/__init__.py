"""Causal feature tables."""
