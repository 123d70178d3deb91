"""The GMDH family."""
