"""Every decomposition, by name."""

from hyeto.core.registry import Registry

DECOMPOSITIONS = Registry("decomposition", {})
