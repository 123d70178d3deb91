"""An estimator joined to its features: one direct fit per lead, or one for several leads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import numpy as np

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import FitError, InputError
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target
from hyeto.features.inputs import Inputs, Style
from hyeto.features.table import Column, Table
from hyeto.models.method import Method, unfitted
from hyeto.records.record import RAIN

# Leads up to each of these share a fit, so that far ones, nearly all noise, cannot blur near ones.
_LEAD_BLOCKS = (3, 12, 30, 60, 90)
# A variable that most rows lack is learnt from the few others, and then weighs on every forecast.
# Below this many values that does more harm than good, unless the estimator allows for it.
_PLENTY = {"day": 3000, "month": 360}


@dataclass(frozen=True)
class Fit:
    """A fitted estimator, the leads that it serves and the columns that it reads.

    `left_out` names the variables that had too few values for it.
    """

    estimator: Any
    leads: tuple[int, ...]
    columns: tuple[Column, ...]
    left_out: frozenset[str] = frozenset()

    @property
    def inputs(self) -> list[str]:
        return [column.name for column in self.columns]


@dataclass(frozen=True)
class Learner:
    """Learns rain, or one `component` of it, from features.

    An estimator of the distribution learns on the standard scale. hyeto's point estimators learn
    the departure from the usual value; a user's own learns the depth itself.
    """

    estimator: Any
    inputs: Inputs
    component: str | None = None
    fits: tuple[Fit, ...] = ()
    until: int = -1
    length: int = 1

    @property
    def gives_distribution(self) -> bool:
        return getattr(self.estimator, "gives_distribution", False)

    @property
    def _learns_mm(self) -> bool:
        """Whether y is the depth itself."""
        return getattr(self.estimator, "learns_mm", not isinstance(self.estimator, Method))

    def _takes(self, setting: str) -> bool:
        """Say whether the estimator is told this of the table. A user's may use the name too."""
        return isinstance(self.estimator, Method) and hasattr(self.estimator, setting)

    def fit(self, history: History, target: Target, until: int) -> Self:
        learner = replace(self, until=until, length=target.length)
        shared = getattr(self.estimator, "shares_leads", False)
        blocks = lead_blocks(target.leads) if shared else [(lead,) for lead in target.leads]
        fits = (learner._fit(history, leads, shared) for leads in blocks)
        return replace(learner, fits=tuple(fits))

    def distributions(self, history: History, origins: IntArray) -> Iterator[Distribution]:
        """Yield each lead's forecasts, on the standard scale."""
        for fit in self.fits:
            X = self._table(history, fit.leads, fit.left_out).values[origins]
            with _failures_named():
                distributions = fit.estimator.predict_distribution(X)
            for lead, each in zip(fit.leads, distributions, strict=True):
                _check_finite(each.p_dry, each.wet_mm, each.excess_mm)
                normals = history.normals(self.until, self.length)
                yield normals.from_mm(each, origins + lead, origins) if self._learns_mm else each

    def points(self, history: History, origins: IntArray) -> Iterator[dict[str, FloatArray]]:
        """Yield each lead's `point_mm`, not floored, with the limits of its band if it has one."""
        for fit in self.fits:
            X = self._table(history, fit.leads, fit.left_out).values[origins]
            with _failures_named():
                outputs = {"point_mm": fit.estimator.predict(X)}
                if hasattr(fit.estimator, "predict_band"):
                    outputs["band_low_mm"], outputs["band_high_mm"] = fit.estimator.predict_band(X)
            _check_finite(*outputs.values())
            for place, lead in enumerate(fit.leads):
                usual = self._usual(history, origins, lead)
                yield {
                    name: usual + np.reshape(values, (len(X), -1))[:, place]
                    for name, values in outputs.items()
                }

    def _fit(self, history: History, leads: tuple[int, ...], shared: bool) -> Fit:
        origins = np.arange(self.until)
        y = np.column_stack([self._outcome(history, origins, lead) for lead in leads])
        usable = ~np.isnan(y).all(axis=1)
        if np.count_nonzero(~np.isnan(y), axis=0).min() < 5:
            raise FitError(f"too few values lie {leads[-1]} steps after the start to learn from")
        rows = origins[usable]
        shares = history.shares_known(rows)
        enough = min(0.5, _PLENTY[history.record.step] / len(rows))
        thin = (name for name, share in shares.items() if share < enough)
        left_out = frozenset(() if self._takes("shares") else thin)
        table = self._table(history, leads, left_out)
        layout = {
            "window": table.window,
            "roles": tuple(column.role for column in table.columns),
            "shares": tuple(shares.get(column.variable, 1.0) for column in table.columns),
        }
        estimator = unfitted(self.estimator, **{k: x for k, x in layout.items() if self._takes(k)})
        with _failures_named():
            estimator.fit(table.values[rows], y[usable] if shared else y[usable, 0])
        return Fit(estimator, leads, table.columns, left_out)

    def _outcome(self, history: History, origins: IntArray, lead: int) -> FloatArray:
        if self.gives_distribution and not self._learns_mm:
            return history.standard(origins, lead, self.length, self.until)
        if self.component:
            outcome = history.known_at(self._component(history), origins + lead, self.until)
        else:
            outcome = history.observed(origins + lead, self.length, self.until)
        return outcome - self._usual(history, origins, lead)

    def _usual(self, history: History, origins: IntArray, lead: int) -> FloatArray:
        if self._learns_mm:
            return np.zeros(len(origins))
        if self.component:
            return history.seasons.mean(self._component(history), self.until)[origins + lead]
        return history.normals(self.until, self.length).mean_mm(origins + lead, origins)

    def _component(self, history: History) -> FloatArray:
        assert self.inputs.decomposition and self.component
        return history.components(self.inputs.decomposition)[self.component]

    def _table(self, history: History, leads: tuple[int, ...], left_out: frozenset[str]) -> Table:
        style: Style = "standard" if self.gives_distribution else "natural"
        if self._takes("window"):
            style = "window"
        table = self.inputs.table(history, Target(leads, self.length), self.until, style)
        if left_out:
            table = table.where(lambda column: column.variable not in left_out)
        if self.component:
            return table.where(lambda c: c.variable != RAIN or c.component == self.component)
        return table


def lead_blocks(leads: tuple[int, ...]) -> list[tuple[int, ...]]:
    blocks = groupby(leads, lambda lead: np.searchsorted(_LEAD_BLOCKS, lead))
    return [tuple(block) for _, block in blocks]


@contextmanager
def _failures_named() -> Iterator[None]:
    """Turn whatever an estimator raises into this model's failure, so that others can finish."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (InputError, FitError):
        raise
    except Exception as cause:
        raise FitError(f"{type(cause).__name__}: {str(cause).partition(chr(10))[0]}") from cause


def _check_finite(*arrays: FloatArray) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise FitError("the fit diverged and its forecasts are not finite; try milder settings")
