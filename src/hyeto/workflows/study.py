"""`study`: a paper's whole experiment on the user's record, scored honestly and as published."""

import importlib
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

import hyeto
from hyeto.core.errors import InputError
from hyeto.forecasting.backtest import FEWEST_VALUES
from hyeto.forecasting.protocols import CLIMATOLOGY
from hyeto.forecasting.tuning.folds import digest_of
from hyeto.forecasting.tuning.runs import Plan
from hyeto.records.options import iso_date
from hyeto.records.record import RAIN, Record
from hyeto.report import study_words
from hyeto.report.page import Page
from hyeto.report.study_words import REPORTED, Paper, Study
from hyeto.verify.claims import claim_table, nse_grade
from hyeto.workflows.arguments import Job, Several, listed
from hyeto.workflows.compare import CompareResult, first_test_step
from hyeto.workflows.result import Result
from hyeto.workflows.studies.experiment import Experiment
from hyeto.workflows.studies.records import fullest, latest
from hyeto.workflows.tune import TuneResult

STUDIES = ("orca", "whale", "wavelet", "bat", "gmdh")
QUICK_STATIONS = 3
QUICK_MONTHS = 100 * 12
_KEYS = ["station", "model", "protocol", "lead", "part"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StudyResult(Result):
    """`parts` holds the results of the honest workflows that the study ran, by name.

    `others` holds the tables that only some studies have, such as `anova`, and `mapped` the
    places of the table `places`.
    """

    name: str
    paper: Paper
    record: Record
    mapped: Record | None
    test_from: pd.Timestamp
    scores: pd.DataFrame
    claims: pd.DataFrame
    others: Mapping[str, pd.DataFrame]
    parts: Mapping[str, Result]
    notes: Sequence[str]
    journals: Path | None

    sometimes = (
        *("trials", "cost", "anova", "folds", "places"),
        *("settings", "projection", "projected_rain"),
    )

    @property
    def verdict(self) -> str:
        """How many claims held, and the honest score beside the paper's."""
        return "\n".join(study_words.verdicts(self._study))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"scores": self.scores, "claims": self.claims, **self.others}

    def write(self, folder: str | PathLike[str], **options: Any) -> list[Path]:
        written = super().write(folder, **options)
        if self.journals:
            shutil.rmtree(self.journals, ignore_errors=True)
        return written

    def page(self) -> Page:
        from hyeto.report.study import study_page

        pages = {part: result.page() for part, result in self.parts.items()}
        models = self.parts.get("Models")
        hindcast = models.hindcast if isinstance(models, CompareResult) else None
        return study_page(self._study, pages, self.mapped, hindcast)

    def summary(self) -> str:
        return study_words.summary(self._study)

    @property
    def _study(self) -> Study:
        return Study(self.name, self.paper, self.record, self.test_from, self.tables(), self.notes)


def study(
    name: str,
    source: Any,
    model: Several = None,
    *,
    optimizer: Several = None,
    full: bool = False,
    budget: int | None = None,
    repeats: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    guidance: Several = None,
    historical: Several = None,
    future: Several = None,
    field: Several = None,
    period: Any = None,
    test_from: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    announce: Callable[[str], object] = print,
    **reading: Any,
) -> StudyResult:
    """Run the study `name`: orca, whale, wavelet, bat or gmdh.

    The specs in `model` and `optimizer` replace the paper's, and the first of each is set against
    the rest. `full` uses the larger budget and the whole record, and first gives `announce` an
    estimate of the time. `budget`, `repeats` and `checkpoint` are those of `tune`. The bat study
    has no `budget`, trains each model `repeats` times, and takes `guidance` to `period` as
    `downscale` does. The rest are those of `compare`.
    """
    if not isinstance(name, str) or name not in STUDIES:
        raise InputError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    module = importlib.import_module(f"hyeto.workflows.studies.{name}")
    paper, models, optimizers = module.PAPER, listed(model), listed(optimizer)
    if not all(isinstance(spec, str) for spec in (*models, *optimizers)):
        raise InputError("A study takes its models and optimizers as specs, such as 'rf' or 'pso'.")
    asked = _given(budget=budget, repeats=repeats)
    if "budget" in asked and not paper.has_budget:
        raise InputError(f"The {name} study tries a fixed grid of settings. Leave out --budget.")
    # A mistake in any of these is reported before minutes have been spent.
    Plan(optimizers, asked.get("budget", 1), asked.get("repeats", 1), "joint", None)
    downscaling = _given(
        guidance=guidance, historical=historical, future=future, field=field, period=period
    )
    _check_downscaling(name, downscaling)

    reading["step"] = reading.get("step") or paper.step
    job = Job.of(source, None if name == "bat" else models, None, seed=seed, **reading)
    _check_models(name, paper, job)

    test_from = None if test_from is None else iso_date(test_from, "--test-from")
    whole = network = record = job.record
    if not full:
        steps = paper.quick_days if whole.step == "day" else QUICK_MONTHS
        network = latest(whole, steps, test_from)
        record = fullest(network, QUICK_STATIONS, before=test_from)
    found = Experiment(
        record=record,
        network=network,
        basins=job.basins,
        models=list(dict.fromkeys(models)),
        optimizers=optimizers,
        full=full,
        asked=asked,
        downscaling=downscaling,
        like_paper=record.step == (paper.step or "day"),
        test_from=_first_test_date(replace(job, record=record), paper, test_from),
        seed=seed or 0,
        jobs=jobs,
    )
    _check_length(name, paper, found)
    if checkpoint is not None:
        found.journals = _journals(Path(checkpoint), name, found)
    if full:
        announce(study_words.estimate(module.seconds(found), paper.has_budget))
    else:
        found.notes += study_words.small_budget(record, whole)
    if not found.like_paper:
        found.notes.append(
            f"The paper scored {paper.step or 'day'}s and this record has {record.step}s, so its "
            "scores, and any claim to reach them, are left out."
        )
        paper = paper._replace(reported=(), metric="nse")
    module.run(found)
    return _result(name, paper, found)


def _given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _check_downscaling(name: str, given: Mapping[str, Any]) -> None:
    if given and name != "bat":
        raise InputError(f"Only the bat study takes --{next(iter(given))}. Leave it out.")
    if given.keys() & {"historical", "period"} and "future" not in given:
        raise InputError("There is nothing to project. Give the climate model's run as --future.")


def _check_models(name: str, paper: Paper, job: Job) -> None:
    if not (first := job.models[0]).has_inputs:
        raise InputError(f"A study cannot be about {first.name}. Put a model that learns first.")
    if paper.decomposes and first.inputs.decomposition:
        raise InputError(
            f"The {name} study adds its own decompositions. Give --model an estimator alone."
        )


def _first_test_date(job: Job, paper: Paper, test_from: pd.Timestamp | None) -> pd.Timestamp:
    """Return the user's date, or else split the record as the paper did, if it says how."""
    if test_from is None and paper.training_share:
        known = job.record.dates[job.record.data[RAIN].notnull().any("station").data]
        test_from = known[int(paper.training_share * len(known))]
    return job.record.dates[first_test_step(job, test_from and test_from.date())]


def _check_length(name: str, paper: Paper, found: Experiment) -> None:
    """Refuse a record on which every model would give way to climatology."""
    known, step = found.training_values, found.record.step
    # Choosing inside the training years holds back their last quarter.
    needed = FEWEST_VALUES[step] * 4 // 3 if paper.tests_in_training else FEWEST_VALUES[step]
    if known < needed:
        raise InputError(
            f"The {name} study needs {needed:,} {step}s with a rain value before its test years, "
            f"which start on {found.test_from:%Y-%m-%d}, and the record has {known:,}. "
            "Give a longer record or a later --test-from."
        )


def _journals(checkpoint: Path, name: str, found: Experiment) -> Path:
    """Name a folder after all that the trials depend on, so that two studies can share a parent."""
    choices = list(found.models), found.full, str(found.test_from), found.seed
    digest = joblib.hash(repr((digest_of(found.record), choices, hyeto.__version__)))
    return checkpoint / f"unfinished-{name}-{digest[:8]}"


def _result(name: str, paper: Paper, found: Experiment) -> StudyResult:
    def gathered(table: str, kind: type) -> pd.DataFrame:
        parts = {part: each for part, each in found.parts.items() if isinstance(each, kind)}
        tables = [getattr(each, table).assign(part=part) for part, each in parts.items()]
        return pd.concat(tables or [pd.DataFrame()], ignore_index=True)

    others = {"cost": gathered("cost", CompareResult), "trials": gathered("trials", TuneResult)}
    return StudyResult(
        name=name,
        paper=paper,
        record=found.record,
        mapped=found.mapped,
        test_from=found.test_from,
        scores=_scores(found.scores, paper),
        claims=claim_table(found.claims),
        others={stem: table for stem, table in (found.tables | others).items() if len(table)},
        parts=found.parts,
        notes=list(dict.fromkeys(found.notes)),
        journals=found.journals,
        sources=tuple(dict.fromkeys(found.sources)),
        failures=pd.concat(found.failures).drop_duplicates(ignore_index=True),
    )


def _scores(tables: Sequence[pd.DataFrame], paper: Paper) -> pd.DataFrame:
    reported = pd.DataFrame(paper.reported, columns=["model", "lead", paper.metric])
    reported = reported.assign(station=paper.site, protocol=REPORTED, part="Paper")
    tables = [*tables, reported] if paper.reported else tables
    scores = pd.concat(tables, ignore_index=True).astype({"lead": "Int64"})
    repeated = scores.duplicated(_KEYS) & (scores["model"] == CLIMATOLOGY)
    scores["nse_grade"] = nse_grade(scores["nse"])
    return scores.loc[~repeated, [*_KEYS, *scores.columns.drop(_KEYS)]].reset_index(drop=True)
