"""What a study is given, and where it keeps what it finds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY
from hyeto.records.record import Record
from hyeto.report.stations import where
from hyeto.report.study_words import NORMAL
from hyeto.verify.claims import Claim, beats, reaches, searches_better
from hyeto.workflows.audit import AuditResult
from hyeto.workflows.compare import CompareResult
from hyeto.workflows.result import Result
from hyeto.workflows.tune import TuneResult

R = TypeVar("R", bound=Result)
Names = dict[str, str]


def with_control(specs: Iterable[str]) -> Names:
    """Add the usual value that every model starts from, which follows a changing climate."""
    return {spec: spec for spec in specs} | {NORMAL: "linear(ridge=1e12)"}


def tuned_names(spec: str) -> Names:
    return {"tuned": f"{spec}, tuned", "default": spec}


class Budget(NamedTuple):
    """Evaluations for each run of an optimizer, and the number of runs."""

    budget: int
    repeats: int = 1


@dataclass
class Experiment:
    """`models` and `optimizers` are the user's choices, and empty for the paper's own.

    `shared` holds the arguments that every workflow gets: `test_from`, `seed` and `jobs`.
    """

    record: Record
    models: Sequence[str]
    optimizers: Sequence[str]
    full: bool
    shared: Mapping[str, Any]
    asked: Mapping[str, int] = field(default_factory=dict)
    guidance: Any = None
    parts: dict[str, Result] = field(default_factory=dict)
    scores: list[pd.DataFrame] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    failures: list[pd.DataFrame] = field(default_factory=list)

    @property
    def training(self) -> dict[str, Any]:
        """The arguments that keep a workflow inside the training years."""
        before = self.shared["test_from"] - pd.Timedelta(days=1)
        return {**self.shared, "test_from": None, "issued": before}

    def budget(self, quick: Budget, full: Budget) -> dict[str, Any]:
        """Return the arguments of `tune`, with any that the user set."""
        return {**(full if self.full else quick)._asdict(), **self.asked}

    def keep(self, part: str, result: R, shown: bool = True, names: Names | None = None) -> R:
        """Keep a workflow's scores, and if it is `shown`, its figures and tables too."""
        scores = result.audit if isinstance(result, AuditResult) else vars(result)["scores"]
        if isinstance(result, TuneResult):
            names = names or tuned_names(result.recipe.model)
        if shown and isinstance(result, CompareResult):
            costs = [self.tables.get("cost"), result.cost.assign(part=part)]
            self.tables["cost"] = pd.concat(costs, ignore_index=True)
        self.score(part, scores.replace({"model": names}) if names else scores)
        self.failures.append(result.failures)
        self.notes += getattr(result, "notes", ())
        self.parts |= {part: result} if shown else {}
        return result

    def score(self, part: str, scores: pd.DataFrame, protocol: str | None = None) -> None:
        """Keep scores. Those without a protocol are honest ones."""
        if protocol or "protocol" not in scores:
            honest = scores["model"].where(scores["model"] == CLIMATOLOGY, CAUSAL)
            scores = scores.assign(protocol=protocol or honest)
        self.scores.append(scores.assign(part=part))

    def claim_wins(self, hindcast: pd.DataFrame, model: str, rivals: Iterable[str]) -> None:
        """Judge that a model beats each rival at the nearest lead, where both have forecasts."""
        own = _nearest(hindcast, model)
        for rival in (rival for rival in rivals if rival != model):
            if len(own) and len(other := _nearest(hindcast, rival)):
                self.claims.append(beats(f"{model} beats {rival}", own, other, *self._resampling))

    def claim_score(self, hindcast: pd.DataFrame, model: str, nse: float) -> None:
        """Judge that a model reaches the paper's NSE at the nearest lead."""
        if len(own := _nearest(hindcast, model)):
            claim = f"{model} reaches an NSE of {nse:g}"
            self.claims.append(reaches(claim, own, nse, *self._resampling))

    def claim_search(self, search: TuneResult, task: str = "") -> None:
        """Judge that the first optimizer ends lower than each of the others."""
        runs = search.searches.winners.groupby("optimizer", sort=False)["fitness"]
        (first, own), *rivals = ((name, fitness.to_numpy()) for name, fitness in runs)
        for rival, fitness in rivals:
            self.claims.append(searches_better(f"{first} beats {rival}{task}", own, fitness))

    @property
    def _resampling(self) -> tuple[str, int]:
        return self.record.step, self.shared["seed"]


def _nearest(hindcast: pd.DataFrame, model: str) -> pd.DataFrame:
    return where(hindcast, model=model, lead=hindcast["lead"].min())
