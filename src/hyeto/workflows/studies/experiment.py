"""What a study is given, and where it keeps what it finds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pandas as pd

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY
from hyeto.records.record import RAIN, Record
from hyeto.report.stations import where
from hyeto.report.study_words import NORMAL
from hyeto.verify.claims import Claim, beats, reaches, searches_better
from hyeto.workflows.audit import AuditResult
from hyeto.workflows.compare import CompareResult
from hyeto.workflows.downscale import DownscaleResult
from hyeto.workflows.result import Result
from hyeto.workflows.studies.records import fullest
from hyeto.workflows.tune import TuneResult

if TYPE_CHECKING:
    from hyeto.spatial.areal import Basins

R = TypeVar("R", AuditResult, CompareResult, DownscaleResult, TuneResult)
Names = dict[str, str]

RAIN_ONLY = "As in the paper, the inputs are past rain alone."


def with_control(specs: Iterable[str]) -> Names:
    """Add the usual value that every model starts from, which follows a changing climate."""
    return {spec: spec for spec in specs} | {NORMAL: "linear(ridge=1e12)"}


def tuned_names(spec: str) -> Names:
    return {"tuned": f"{spec}, tuned", "default": spec}


class Budget(NamedTuple):
    """Evaluations for each run of an optimizer, and the number of runs."""

    budget: int
    repeats: int = 1


@dataclass(kw_only=True)
class Experiment:
    """`models`, `optimizers` and the budget `asked` are the user's, and empty for the paper's own.

    `record` is what the study runs on, and `network` has every station over the same steps.
    `downscaling` holds the files and fields that were given for `downscale`. `like_paper` says that
    the record has the paper's step, so that their scores can be compared.
    """

    record: Record
    network: Record
    basins: "Basins | None"
    models: Sequence[str]
    optimizers: Sequence[str]
    full: bool
    asked: Mapping[str, int]
    downscaling: Mapping[str, Any]
    like_paper: bool
    test_from: pd.Timestamp
    seed: int
    jobs: int | None
    journals: Path | None = None

    parts: dict[str, Result] = field(default_factory=dict)
    scores: list[pd.DataFrame] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    mapped: Record | None = None
    notes: list[str] = field(default_factory=list)
    failures: list[pd.DataFrame] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)

    @property
    def shared(self) -> dict[str, Any]:
        """The arguments that every workflow gets."""
        return {"test_from": self.test_from, "seed": self.seed, "jobs": self.jobs}

    @property
    def training(self) -> dict[str, Any]:
        """The same, to keep a workflow inside the training years."""
        return self.shared | {"test_from": None, "issued": self.test_from - pd.Timedelta(days=1)}

    @property
    def training_values(self) -> int:
        """How many rain values the fullest station has before the test years."""
        one = self.one_station(self.record)
        return int(one.between(0, one.step_at(self.test_from)).data[RAIN].count())

    def one_station(self, record: Record) -> Record:
        """Return the station that has the most to learn from."""
        return fullest(record, 1, before=self.test_from)

    def searched(self, record: Record) -> Record:
        """Return the stations to search at. The small budget affords one."""
        if self.full or len(record.stations) == 1:
            return record
        one = self.one_station(record)
        self.notes.append(
            f"The searches ran at {one.stations[0]} alone. Compare a tuned model with the untuned "
            "one in the same part, not with a mean over the stations."
        )
        return one

    def budget(self, quick: Budget, full: Budget) -> Budget:
        return (full if self.full else quick)._replace(**self.asked)

    def journal(self, search: str) -> Path | None:
        """Return the folder in which a search keeps its finished trials."""
        return self.journals and self.journals / search

    def keep(self, part: str, result: R, shown: bool = True, names: Names | None = None) -> R:
        """Keep a workflow's scores, and if it is `shown`, its figures and tables too."""
        scores = result.audit if isinstance(result, AuditResult) else result.scores
        if isinstance(result, TuneResult):
            names = names or tuned_names(result.recipe.model)
        self.score(part, scores.replace({"model": names}) if names else scores)
        self.heed(result)
        if shown:
            self.parts[part] = result
        return result

    def heed(self, result: R) -> R:
        """Keep what a workflow warned of, and the files that it read."""
        self.failures.append(result.failures)
        self.notes += result.notes
        self.sources += result.sources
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
        for rival in rivals:
            other = _nearest(hindcast, rival)
            if rival != model and len(own) and len(other):
                claim = f"{model} beats {rival}"
                self.claims.append(beats(claim, own, other, self.record.step, self.seed))

    def claim_score(self, hindcast: pd.DataFrame, model: str, nse: float) -> None:
        """Judge that a model reaches the paper's NSE at the nearest lead."""
        if self.like_paper and len(own := _nearest(hindcast, model)):
            claim = f"{model} reaches an NSE of {nse:g}"
            self.claims.append(reaches(claim, own, nse, self.record.step, self.seed))

    def claim_search(self, search: TuneResult, task: str = "") -> None:
        """Judge that the first optimizer ends lower than each of the others."""
        runs = search.searches.winners.groupby("optimizer", sort=False)["fitness"]
        (first, own), *rivals = ((name, fitness.to_numpy()) for name, fitness in runs)
        if self.optimizers and not rivals:
            self.notes.append(
                f"There is no claim on {first}, which ran once and alone. Raise --repeats to set "
                "it against random search."
            )
        for rival, fitness in rivals:
            self.claims.append(searches_better(f"{first} beats {rival}{task}", own, fitness))


def _nearest(hindcast: pd.DataFrame, model: str) -> pd.DataFrame:
    return where(hindcast, model=model, lead=hindcast["lead"].min())
