"""Standard units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hyeto.core.arrays import FloatArray


@dataclass(frozen=True)
class Scale:
    """Standardises columns by their training mean and spread. A constant column becomes 0."""

    mean: FloatArray
    spread: FloatArray

    @classmethod
    def of(cls, values: FloatArray) -> Self:
        mean = values.mean(axis=0, dtype=np.float64)
        spread = np.sqrt(
            np.square(values - mean.astype(values.dtype)).mean(axis=0, dtype=np.float64)
        )
        return cls(mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0))

    def apply(self, values: FloatArray) -> FloatArray:
        return (values - self.mean) / self.spread

    def undo(self, values: FloatArray) -> FloatArray:
        return values * self.spread + self.mean
