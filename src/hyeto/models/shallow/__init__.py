"""Trees, kernels, rules and small networks."""
