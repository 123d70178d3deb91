"""`study`: a paper's whole experiment on the user's record, scored honestly and as published."""

import importlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import joblib
import pandas as pd

from hyeto.core.errors import InputError
from hyeto.forecasting.protocols import CLIMATOLOGY
from hyeto.forecasting.tuning.folds import MOST_STATIONS
from hyeto.forecasting.tuning.runs import Plan
from hyeto.records.record import RAIN, Record
from hyeto.report import study_words
from hyeto.report.page import Page
from hyeto.report.study_words import REPORTED, Paper
from hyeto.verify.claims import nse_grade
from hyeto.workflows.arguments import Job, Several, listed
from hyeto.workflows.compare import compare, first_test_step
from hyeto.workflows.result import Result
from hyeto.workflows.studies.experiment import Experiment
from hyeto.workflows.studies.records import fullest
from hyeto.workflows.tune import TuneResult

STUDIES = ("orca", "whale", "wavelet", "bat", "gmdh")
QUICK_STATIONS = 3
_DECOMPOSING = ("wavelet", "gmdh")
_KEYS = ["station", "model", "protocol", "lead"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StudyResult(Result):
    """`parts` holds the results of the honest workflows that the study ran, by name.

    `others` holds the tables that only some studies have, such as `anova`.
    """

    name: str
    paper: Paper
    record: Record
    test_from: pd.Timestamp
    scores: pd.DataFrame
    claims: pd.DataFrame
    others: Mapping[str, pd.DataFrame]
    parts: Mapping[str, Result]
    notes: Sequence[str]

    @property
    def verdict(self) -> str:
        """How many claims held, and the honest score beside the paper's."""
        return "\n".join(study_words.verdicts(self.paper, self.scores, self.claims, self.others))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"scores": self.scores, "claims": self.claims, **self.others}

    def page(self) -> Page:
        from hyeto.report.study import study_page

        pages = {part: result.page() for part, result in self.parts.items()}
        about = self.name, self.paper, self.record, self.test_from
        return study_page(*about, self.tables(), pages, self.verdict.splitlines(), self.notes)

    def summary(self) -> str:
        about = self.name, self.paper, self.record, self.test_from
        return study_words.summary(*about, self.tables(), self.verdict.splitlines(), self.notes)


def study(
    name: str,
    source: Any,
    model: Several = None,
    *,
    optimizer: Several = None,
    full: bool = False,
    budget: int | None = None,
    repeats: int | None = None,
    guidance: Several = None,
    test_from: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    announce: Callable[[str], object] = print,
    **reading: Any,
) -> StudyResult:
    """Run the study `name`: orca, whale, wavelet, bat or gmdh.

    The specs in `model` and `optimizer` replace the paper's, and the first of each is set against
    the rest. `full` uses the paper's budget and every station, and first gives `announce` an
    estimate of the time. `budget` and `repeats` are those of `tune`, the bat study's `guidance`
    that of `downscale`, and the rest those of `compare`.
    """
    if not isinstance(name, str) or name not in STUDIES:
        raise InputError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    module = importlib.import_module(f"hyeto.workflows.studies.{name}")
    paper, models, optimizers = module.PAPER, listed(model), listed(optimizer)
    if not all(isinstance(spec, str) for spec in (*models, *optimizers)):
        raise InputError("A study takes its models and optimizers as specs, such as 'rf' or 'pso'.")
    if name != "bat" and guidance is not None:
        raise InputError("Only the bat study takes --guidance. Leave it out.")
    asked = {k: v for k, v in {"budget": budget, "repeats": repeats}.items() if v is not None}
    # A mistake in any of these is reported before minutes have been spent.
    Plan(optimizers, asked.get("budget", 1), asked.get("repeats", 1), "joint", None)
    reading["step"] = reading.get("step") or paper.step
    job = Job.of(source, None if name == "bat" else models, None, seed=seed, **reading)
    if not job.models[0].has_inputs:
        raise InputError(f"A study cannot be about {models[0]}. Put a model that learns first.")
    if name in _DECOMPOSING and job.models[0].inputs.decomposition:
        raise InputError(
            f"The {name} study adds its own decompositions. Give --model an estimator alone."
        )

    record = job.record if full else fullest(job.record, QUICK_STATIONS)
    first = _first_test_date(Job(record, [], job.request, ()), paper, test_from)
    shared = {"test_from": first, "seed": seed or 0, "jobs": jobs}
    found = Experiment(
        record, list(dict.fromkeys(models)), optimizers, full, shared, asked, guidance
    )
    if full:
        announce(study_words.estimate(_expected_seconds(module, found)))
    else:
        found.notes += study_words.small_budget(record, job.record)
    module.run(found)

    searches = {part: each for part, each in found.parts.items() if isinstance(each, TuneResult)}
    trials = [each.trials.assign(part=part) for part, each in searches.items()]
    others = found.tables | ({"trials": pd.concat(trials, ignore_index=True)} if trials else {})
    return StudyResult(
        name=name,
        paper=paper,
        record=record,
        test_from=first,
        scores=_scores(found.scores, paper),
        claims=pd.DataFrame(
            [(*claim, claim.verdict) for claim in found.claims], columns=study_words.CLAIM_COLUMNS
        ),
        others={stem: table for stem, table in others.items() if len(table)},
        parts=found.parts,
        notes=list(dict.fromkeys(found.notes)),
        sources=(*job.sources, *(path for each in found.parts.values() for path in each.sources)),
        failures=pd.concat(found.failures).drop_duplicates(ignore_index=True),
    )


def _first_test_date(job: Job, paper: Paper, test_from: Any) -> pd.Timestamp:
    """Return the user's date, or else split the record as the paper did, if it says how."""
    if test_from is None and paper.training_share:
        known = job.record.dates[job.record.data[RAIN].notnull().any("station").to_numpy()]
        test_from = known[int(paper.training_share * len(known))]
    return job.record.dates[first_test_step(job, test_from)]


def _expected_seconds(module: ModuleType, found: Experiment) -> float:
    """Time a backtest of each model at one station, and scale that to the whole workload."""
    one, seconds = fullest(found.record, 1), 0.0
    for spec, count in module.workload(found).items():
        costs = []
        for _ in range(2):  # The first also pays for imports and compiling.
            start = time.perf_counter()
            compare(one, "glm" if spec.startswith("sdsm") else spec, lead=1, jobs=1)
            costs.append(time.perf_counter() - start)
        seconds += count * min(costs)
    cores = min(found.shared["jobs"] or joblib.cpu_count(), joblib.cpu_count())
    return seconds * min(len(found.record.stations), MOST_STATIONS) / max(cores, 1)


def _scores(tables: Sequence[pd.DataFrame], paper: Paper) -> pd.DataFrame:
    reported = pd.DataFrame(paper.reported, columns=["model", "lead", paper.metric])
    reported = reported.assign(station=paper.site, protocol=REPORTED, part="Paper")
    scores = pd.concat([*tables, reported], ignore_index=True).astype({"lead": "Int64"})
    repeated = scores.duplicated([*_KEYS, "part"]) & (scores["model"] == CLIMATOLOGY)
    scores["nse_grade"] = nse_grade(scores["nse"])
    first = [*_KEYS, "part"]
    return scores.loc[~repeated, [*first, *scores.columns.drop(first)]].reset_index(drop=True)
