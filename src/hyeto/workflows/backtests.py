"""The honest test of one model at one station, and the results that rest on such tests."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.parallel import using
from hyeto.forecasting.backtest import FEWEST_VALUES, Backtest
from hyeto.forecasting.guided import FEWEST_GUIDED, Guided
from hyeto.forecasting.hindcast import VERIFICATION
from hyeto.forecasting.learner import Fit
from hyeto.forecasting.recipe import Request
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.page import Page
from hyeto.workflows.explain import explanations
from hyeto.workflows.outcomes import Case, Outcome
from hyeto.workflows.result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tested(Result):
    """A result that rests on backtests.

    `verification` is the hindcast with the columns that the scores and figures are made from.
    """

    record: Record
    request: Request
    verification: pd.DataFrame
    verdicts: Sequence[str]
    notes: Sequence[str]
    backtests: Sequence[Backtest]

    @property
    def verdict(self) -> str:
        """Whether the forecasts beat climatology: a sentence per station and model."""
        return "\n".join(self.verdicts)

    @cached_property
    def hindcast(self) -> pd.DataFrame:
        """The forecasts of steps that the model had not seen, beside the rain that fell."""
        return self.verification.drop(columns=VERIFICATION, errors="ignore")

    @cached_property
    def importance(self) -> pd.DataFrame:
        """How much each input mattered at lead 1, at the stations that the report charts."""
        with using(1):
            return pd.concat([each.importance() for each in self.backtests], ignore_index=True)

    def fitted(self, model: str | None = None, lead: int = 1) -> Fit:
        """Return the first station's final `estimator` for a lead, with its `inputs`' names."""
        for backtest in self.backtests:
            for fit in backtest.fits:
                if lead in fit.leads and model in (None, backtest.model.name):
                    return fit
        raise InputError(f"{model or 'The model'} has no fitted estimator for lead {lead}.")

    def _explained(self, page: Page) -> Page:
        """Return the page with each model's own sections before the last, on the record."""
        own = [section for each in self.backtests for section in explanations(each)]
        return replace(page, sections=[*page.sections[:-1], *own, page.sections[-1]])


def backtested(case: Case) -> Iterator[Outcome]:
    """Fit the model forward, and score it on what it has not seen."""
    start = time.perf_counter()
    backtest = Backtest.fit(case.model, case.history, case.request, case.until)
    fit_s = time.perf_counter() - start
    yield replace(outcome_of(backtest, case), fit_s=fit_s)


def outcome_of(backtest: Backtest, case: Case) -> Outcome:
    hindcast, scores = backtest.verify()
    return Outcome(
        scores=scores,
        hindcast=hindcast,
        is_climatology=backtest.is_climatology,
        notes=notes_on(backtest),
        backtest=backtest if case.is_charted else None,
    )


def notes_on(backtest: Backtest) -> list[str]:
    record, final = backtest.history.record, backtest.stages[-1]
    if backtest.too_short and not backtest.model.is_reference:
        known = words.count(backtest.history.count(final.until), record.step)
        return [
            f"{record.stations[0]} is too short to learn from, so it gets climatology: it has "
            f"{known} to train on, and a model needs {FEWEST_VALUES[record.step]}, or more for far "
            "leads."
        ]
    said = (note for fit in backtest.fits for note in getattr(fit.estimator, "notes_", ()))
    notes = [f"{backtest.model.name}: {note}" for note in said]
    if isinstance(final, Guided) and (unguided := set(final.target.leads) - set(final.by_lead)):
        notes.append(
            f"The forecasts {words.ahead(sorted(unguided), record.step)} use no guidance: "
            f"there is none so far ahead, or it has under "
            f"{FEWEST_GUIDED[record.step]} past {record.step}s to be calibrated on."
        )
    return notes
