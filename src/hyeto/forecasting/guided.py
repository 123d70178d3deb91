"""Forecasting with guidance where there is some, and without it where there is none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hyeto.core.arrays import BoolArray, IntArray
from hyeto.distribution import Distribution
from hyeto.features.history import History, Target
from hyeto.forecasting.climatology import Climatology
from hyeto.forecasting.forecaster import Fitted, Forecaster, Prediction, fit_forward
from hyeto.forecasting.learner import Fit

FEWEST_GUIDED = {"day": 90, "month": 36}
"""With fewer past cases to calibrate it on, a lead's guidance is not used."""


@dataclass(frozen=True)
class Guided:
    """The model without guidance, and per lead the same model fitted on the steps that have it."""

    plain: Fitted
    by_lead: Mapping[int, Fitted]
    target: Target
    until: int

    @property
    def fits(self) -> tuple[Fit, ...]:
        stages = [*self.by_lead.values(), self.plain]
        return tuple(fit for stage in stages for fit in getattr(stage, "fits", ()))

    def predict(self, history: History, origins: IntArray) -> Iterator[Prediction]:
        for lead, plain in zip(
            self.target.leads, self.plain.predict(history, origins), strict=True
        ):
            used = history.has_guidance(lead)[origins] & (lead in self.by_lead)
            guided = (
                next(self.by_lead[lead].predict(history.guided(lead), origins))
                if used.any()
                else plain
            )
            yield _either(used, guided, plain)


def guided_leads(history: History, target: Target, until: int, margin: int = 1) -> list[int]:
    """Return the leads whose guidance has enough past cases, by `until`, to be used."""
    fewest = margin * FEWEST_GUIDED[history.record.step]
    return [lead for lead in target.leads if history.guided(lead).count(until) >= fewest]


def with_guidance(
    model: Forecaster, plain: Sequence[Fitted], history: History, target: Target
) -> list[Fitted]:
    """Return the stages of `model` with guidance, which falls back on its `plain` stages.

    The folds are those of the first guided lead, so the verdict comes from the guided years.
    """
    until = plain[-1].until
    chains = {
        lead: fit_forward(model, history.guided(lead), target._replace(leads=(lead,)), until)
        for lead in guided_leads(history, target, until)
    }
    stages: list[Fitted] = []
    for end in (stage.until for stage in next(iter(chains.values()), plain)):
        fallback = _latest(plain, end) or Climatology().fit(history, target, end)
        by_lead = {lead: stage for lead, chain in chains.items() if (stage := _latest(chain, end))}
        stages.append(Guided(fallback, by_lead, target, end))
    return stages


def _latest(stages: Sequence[Fitted], until: int) -> Fitted | None:
    return next((stage for stage in reversed(stages) if stage.until <= until), None)


def _either(used: BoolArray, guided: Prediction, plain: Prediction) -> Prediction:
    rows = np.arange(len(used)) + len(used) * used
    extra = {
        name: np.where(used, x, plain.extra.get(name, np.nan)) for name, x in guided.extra.items()
    }
    return Prediction(
        Distribution.concatenate([plain.distribution, guided.distribution])[rows],
        np.where(used, guided.point_mm, plain.point_mm),
        extra | {"guided": used},
    )
