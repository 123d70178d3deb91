"""Scores and statistical tests."""
