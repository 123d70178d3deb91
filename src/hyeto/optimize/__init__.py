"""Derivative-free optimizers, and the one driver that runs them."""
