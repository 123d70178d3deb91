"""Search spaces: the values of a setting that are worth trying."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Real:
    """Any number from low to high, spread evenly or on a log scale."""

    low: float
    high: float
    log: bool = False

    def at(self, share: float) -> float:
        """Return the value that lies `share` (0 to 1) of the way along."""
        if self.log:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + share * (self.high - self.low)
        return float(min(value, self.high))


@dataclass(frozen=True)
class Integer:
    """A whole number from low to high, both included."""

    low: int
    high: int

    def at(self, share: float) -> int:
        return self.low + _slot(share, self.high - self.low + 1)


class Choice:
    """One of a few values."""

    def __init__(self, *values: object) -> None:
        self.values = values

    def at(self, share: float) -> object:
        return self.values[_slot(share, len(self.values))]


def _slot(share: float, count: int) -> int:
    return min(int(share * count), count - 1)


Space = Mapping[str, Real | Integer | Choice]
