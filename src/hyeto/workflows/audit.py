"""`audit`: how much of a score comes from seeing the future."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from hyeto.core.errors import FitError, InputError
from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY, PROTOCOLS, Trial
from hyeto.records.record import Record
from hyeto.report import leakage
from hyeto.report.page import Page
from hyeto.workflows.arguments import Job, Several, listed
from hyeto.workflows.backtests import notes_on
from hyeto.workflows.compare import first_test_step
from hyeto.workflows.lookahead import LookaheadResult, audit_function
from hyeto.workflows.methods import example
from hyeto.workflows.outcomes import Case, Failure, Outcome, Outcomes
from hyeto.workflows.result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AuditResult(Result):
    """`audit` has the scores under each protocol. There is no forecast, model or recipe here.

    `verification` holds the first lead's hindcasts at the stations that the report charts.
    """

    audit: pd.DataFrame
    model: str
    test_from: pd.Timestamp
    record: Record
    verification: pd.DataFrame
    verdicts: Sequence[str]
    notes: Sequence[str]

    @property
    def verdict(self) -> str:
        """How much of the score is leakage, and what is left without it."""
        return "\n".join(self.verdicts)

    @cached_property
    def leakage(self) -> pd.DataFrame:
        """NSE by protocol, and the `share` of the gain over climatology that is leakage."""
        return leakage.shares(self.audit)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"audit": self.audit}

    def page(self) -> Page:
        from hyeto.report.audit import audit_page

        tables = self.audit, self.verification
        return audit_page(self.record, self.model, *tables, self.verdicts, self.notes)

    def summary(self) -> str:
        said = self.verdicts, self.notes
        return leakage.summary(self.audit, self.model, self.test_from, self.record.step, *said)


def audit(
    source: Any,
    model: Several = None,
    *,
    recipe: Several = None,
    test_from: Any = None,
    lead: int | None = None,
    exceed: Several = None,
    wet: float | None = None,
    lags: Any = None,
    guidance: Several = None,
    issued: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> AuditResult | LookaheadResult:
    """Score one model under honest and leaky protocols, or test a function for look-ahead.

    With a spec or a regressor as `model`, the arguments are those of `compare`. With a function
    that makes features from `source`, the result says which of its outputs depend on later
    values, and how far ahead. A function given alone is tried on the bundled daily record.
    """
    if callable(source):
        source, model = example() if model is None else model, source
    if callable(model) and not hasattr(model, "fit"):
        dated = {} if issued is None else {"issued": issued}
        return audit_function(source, model, seed or 0, **dated, **reading)
    if len(listed(model)) + len(listed(recipe)) != 1:
        raise InputError("An audit takes one model or one recipe, as in --model modwt+linear.")
    settings = {"lead": lead, "exceed": exceed, "wet": wet, "lags": lags, "seed": seed}
    job = Job.of(source, model, recipe, guidance=guidance, issued=issued, **settings, **reading)
    first = first_test_step(job, test_from)
    outcomes = Outcomes.of(job, first - 1, jobs, _under_each_protocol)
    scores, fields, [audited] = outcomes.table("scores"), outcomes.fields(), job.models
    decomposed = audited.inputs.decomposition is not None
    return AuditResult(
        audit=scores,
        model=audited.name,
        test_from=job.record.dates[first],
        verdicts=leakage.verdicts(scores, job.record.step, outcomes.as_climatology, decomposed),
        **{key: fields[key] for key in ("record", "verification", "notes", "sources", "failures")},
    )


def _under_each_protocol(case: Case) -> Iterator[Outcome | Failure]:
    trial = Trial(case.model, case.history, case.request, case.until)
    for protocol in PROTOCOLS:
        try:
            hindcast, scores = trial.verify(protocol)
        except (InputError, FitError) as error:
            if protocol == CAUSAL:
                raise  # Leaky scores must never stand without the honest one beside them.
            yield case.failure(error, protocol)
        else:
            yield Outcome(
                scores=scores,
                hindcast=hindcast[(hindcast["lead"] == 1) & case.is_charted],
                is_climatology=protocol == CLIMATOLOGY or trial.causal.is_climatology,
                notes=notes_on(trial.causal),
            )
