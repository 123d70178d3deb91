"""From a spec to a fitted forecaster: calibration, blending and backtests."""
