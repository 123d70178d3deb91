"""Wavelet and empirical mode decompositions."""
