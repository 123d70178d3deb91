"""Calibrated rain forecasts."""
