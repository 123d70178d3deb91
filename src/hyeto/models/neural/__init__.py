"""Networks trained in JAX."""
