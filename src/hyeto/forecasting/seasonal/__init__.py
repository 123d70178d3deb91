"""Outlooks for a season: one value a year, so all stations are fitted at once."""
