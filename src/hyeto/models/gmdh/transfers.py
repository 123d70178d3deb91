"""The functions that a neuron may pass its polynomial through."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from hyeto.core.arrays import FloatArray


class Transfer(NamedTuple):
    """A function, its inverse on (0, 1), and how to write it, with @ for the argument."""

    apply: Callable[[FloatArray], FloatArray]
    invert: Callable[[FloatArray], FloatArray]
    text: str
    latex: str


TRANSFERS = {
    "linear": Transfer(np.asarray, np.asarray, "@", "@"),
    "logistic": Transfer(expit, logit, "(1/(1 + exp(-@)))", r"\frac{1}{1 + \exp(-@)}"),
    "radial": Transfer(
        lambda p: np.exp(-(p**2)), lambda y: np.sqrt(-np.log(y)), "exp(-(@^2))", r"\exp(-@^{2})"
    ),
    "tangent": Transfer(np.tan, np.arctan, "tan(@)", r"\tan(@)"),
    "harmonic": Transfer(np.cos, np.arccos, "cos(@)", r"\cos(@)"),
    "radical": Transfer(np.sqrt, np.square, "sqrt(@)", r"\sqrt{@}"),
    "inverse": Transfer(np.reciprocal, np.reciprocal, "(1/@)", r"\frac{1}{@}"),
    "logarithm": Transfer(np.log, np.exp, "ln(@)", r"\ln(@)"),
    "exponential": Transfer(np.exp, np.log, "exp(@)", r"\exp(@)"),
    "arctangent": Transfer(np.arctan, np.tan, "arctan(@)", r"\arctan(@)"),
    "rounded": Transfer(np.rint, np.asarray, "round(@)", r"\operatorname{round}(@)"),
}


@dataclass(frozen=True)
class Link:
    """Takes a polynomial p to level + span * transfer(p), with p first held within `limits`."""

    transfer: str = "linear"
    level: float = 0.0
    span: float = 1.0
    limits: tuple[float, float] | None = None

    @classmethod
    def onto(cls, y: FloatArray, transfer: str, *, limited: bool = True) -> Self:
        """Return the link under which the transfer's values 0.1 to 0.9 cover the range of y."""
        if transfer == "linear":
            return cls()
        span = float(np.ptp(y) / 0.8) or 1.0
        low, high = np.sort(TRANSFERS[transfer].invert(np.array([0.1, 0.9])))
        return cls(transfer, float(y.min() - 0.1 * span), span, (low, high) if limited else None)

    def apply(self, p: FloatArray) -> FloatArray:
        if self.transfer == "linear":
            return p
        held = p.clip(*self.limits) if self.limits else p
        return self.level + self.span * TRANSFERS[self.transfer].apply(held)

    def invert(self, y: FloatArray) -> FloatArray:
        if self.transfer == "linear":
            return y
        return TRANSFERS[self.transfer].invert((y - self.level) / self.span)


IDENTITY = Link()
