"""The forecast type."""

from hyeto.distribution.distribution import LEVELS, QUANTILES, WET_LEVELS, Distribution

__all__ = ["LEVELS", "QUANTILES", "WET_LEVELS", "Distribution"]
