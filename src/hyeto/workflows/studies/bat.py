"""Monthly rain downscaled from large-scale fields, by a network whose weights bats have found."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.parallel import seed_for
from hyeto.core.progress import track
from hyeto.core.spec import Part
from hyeto.forecasting.downscaling.projections import TEST
from hyeto.forecasting.downscaling.series import ANY_FIELD
from hyeto.report import words
from hyeto.report.stations import where
from hyeto.report.study_words import MONTHLY_MEANS, PICKED_ON_TEST, Paper
from hyeto.workflows.downscale import DownscaleResult, downscale
from hyeto.workflows.studies import timing
from hyeto.workflows.studies.experiment import Experiment

PAPER = Paper(
    credit="a case study of bat optimisation neural networks for Kuching",
    site="Kuching",
    step="month",
    training_share=0.6,
    tests_in_training=True,
    has_budget=False,
    reported=(
        ("bat-nn on ECHAM5", 0, 0.88),
        ("bat-nn on HadCM3", 0, 0.84),
        ("bat-nn on HadGEM3-RA", 0, 0.80),
    ),
)
TUNED = "bat-nn, tuned"
RIVALS = "bp-nn", "scg-nn", "lm-nn", "linear", "sdsm", "bat-nn(optimizer=random)"
Grid = Mapping[str, tuple[float, ...]]
# Each setting's default is among its values, so that no turn can lose what the last one found.
QUICK: Grid = {
    "population": (5, 10, 20),
    "f_max": (1, 4, 6, 10),
    "alpha": (0.1, 1e-3, 1e-4),
    "units": (5, 8, 20, 100),
    "iterations": (100, 300, 1000),
    "rate": (0.01, 0.1, 1),
}
FULL: Grid = {
    "population": (5, 10, 20, 30, 40),
    "f_max": tuple(range(1, 11)),
    "alpha": (1, 0.1, 0.01, 1e-3, 1e-4),
    "units": (5, 8, 20, 50, 100),
    "iterations": (100, 300, 1000, 3000, 6000),
    "rate": (0.01, 0.1, 0.5, 1),
}
_OF_THE_NETWORK = "population", "units", "iterations"
QUICK_REPEATS, FULL_REPEATS = 5, 10
_MEMBERS = 200
_CYCLE = "r", "rmse", "mae", "nse"


def run(study: Experiment) -> None:
    downscaled = _on_shared_fields(study)

    @cache
    def on_test(spec: str, repeat: int = 0) -> DownscaleResult:
        seed = seed_for(study.seed, repeat) if repeat else study.seed
        return downscaled(spec, members=_MEMBERS, **study.shared | {"seed": seed})

    @cache
    def in_training(spec: str) -> DownscaleResult:
        return downscaled(spec, members=1, **study.training)

    models = {spec: spec for spec in _chosen(study)}
    if models:
        study.notes.append("With --model or --optimizer, the search of settings is left out.")
    else:
        models[TUNED] = _one_at_a_time(study, "training years", in_training, "nse")
    if not study.models:
        models |= {spec: spec for spec in RIVALS}

    for at, (name, spec) in enumerate(models.items()):
        scores = study.keep("Models", on_test(spec), shown=at == 0, names={spec: name}).scores
        study.score("Models", _of_means(scores).replace({spec: name}), MONTHLY_MEANS)
    if TUNED in models:
        spec = _one_at_a_time(study, "test years", on_test, "cycle_nse")
        picked = where(on_test(spec).scores, model=spec).assign(model=TUNED)
        study.score("Models", picked, PICKED_ON_TEST)
        study.score("Models", _of_means(picked), f"{MONTHLY_MEANS}-{PICKED_ON_TEST}")

    repeats = _repeats(study)
    hindcast = pd.concat(
        _members_mean(name, on_test(spec, repeat)).assign(repeat=repeat)
        for repeat in track(range(repeats), "Training runs", repeats)
        for name, spec in models.items()
    )
    first, *rivals = models
    study.claim_score(hindcast, first, 0.8)
    study.claim_wins(hindcast, first, rivals)
    study.notes.append(
        f"Each model was trained {words.count(repeats, 'time')}. The claims use every run, and "
        "take the mean of its members as its forecast. The scores are the first run's own "
        "output, so the two can differ."
    )
    if "future" in study.downscaling:
        _project(study, first, models[first])


def seconds(study: Experiment) -> float:
    # The grid's networks take about as long as this one, on average.
    searched = {"bat-nn(units=35,iterations=700)": 2 * sum(map(len, FULL.values()))}
    times = dict.fromkeys(_chosen(study), _repeats(study)) or searched
    times |= dict.fromkeys(() if study.models else RIVALS, _repeats(study))
    one = partial(_on_shared_fields(study), station=study.record.stations[0], members=1)
    stations, cores = len(study.record.stations), timing.cores(study)
    return sum(
        timing.repeated(partial(one, spec, **study.shared), count * stations, min(stations, cores))
        for spec, count in times.items()
    )


def _repeats(study: Experiment) -> int:
    return study.asked.get("repeats", FULL_REPEATS if study.full else QUICK_REPEATS)


def _chosen(study: Experiment) -> list[str]:
    return [*study.models, *(f"bat-nn(optimizer={name})" for name in study.optimizers)]


def _on_shared_fields(study: Experiment) -> Callable[..., DownscaleResult]:
    """Return `downscale` for the record, on the fields that any climate models have too.

    A quick model tries the files first, so that a fault in one is found before the long work.
    """
    guidance = study.downscaling.get("guidance")
    if guidance is None and not study.record.predictors:
        raise InputError(
            "The bat study learns rain from reanalysis fields, and the record has only rain. "
            "Give the fields with --guidance."
        )
    tried = downscale(study.record, "linear", members=1, **study.downscaling, **study.shared)
    return partial(downscale, study.record, guidance=guidance, field=list(tried.fields))


def _project(study: Experiment, name: str, spec: str) -> None:
    """Run a model, trained on all the years, on the climate models' fields."""
    result = study.heed(downscale(study.record, spec, **study.downscaling, **study.shared))
    outside = where(result.outside, field=ANY_FIELD).set_index(["station", "run"])["share"]
    change = result.change.join(outside.rename("outside_training"), on=["station", "run"])
    observed = result.record.to_frame()
    if result.record.step == "month":
        observed["rain_mm"] /= observed["date"].dt.days_in_month
    months = observed.groupby(["station", observed["date"].dt.month])["rain_mm"].mean()
    change = change.join(months.rename("observed_mm"), on=["station", "month"])
    study.tables["projection"] = change.assign(model=name)
    study.tables["projected_rain"] = result.downscaled[result.downscaled["run"] != TEST]


def _one_at_a_time(
    study: Experiment, years: str, downscaled: Callable[[str], DownscaleResult], metric: str
) -> str:
    """Return the spec found by trying each setting's values in turn and keeping the best."""
    chosen: dict[str, float] = {}
    rows = []
    grid = FULL if study.full else QUICK
    for setting, values in track(grid.items(), f"Settings, on the {years}", len(grid)):
        specs = {value: _spec(chosen | {setting: value}) for value in values}
        found = {v: where(downscaled(s).scores, model=s)[metric].mean() for v, s in specs.items()}
        chosen[setting] = max(found, key=found.__getitem__)
        rows += [(years, metric, setting, v, found[v], v == chosen[setting]) for v in values]
    table = pd.DataFrame(rows, columns=["picked_on", "metric", "setting", "value", "score", "kept"])
    study.tables["settings"] = pd.concat([study.tables.get("settings"), table], ignore_index=True)
    return _spec(chosen)


def _spec(settings: Mapping[str, float]) -> str:
    network: dict[str, Any] = {k: v for k, v in settings.items() if k in _OF_THE_NETWORK}
    bats = Part("bat", {k: v for k, v in settings.items() if k not in network})
    return str(Part("bat-nn", network | {"optimizer": bats}))


def _of_means(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the scores of the twelve calendar months' means, in mm per day."""
    means = {name: scores[f"cycle_{name}"] for name in _CYCLE}
    return scores[["station", "model", "lead"]].assign(n=12, **means)


def _members_mean(name: str, result: DownscaleResult) -> pd.DataFrame:
    members = result.downscaled.astype({"station": str, "date": str})
    means = members.groupby(["station", "date"], as_index=False).agg(point_mm=("rain_mm", "mean"))
    observed = result.record.to_frame().rename(columns={"rain_mm": "observed_mm"})
    paired = means.assign(date=pd.to_datetime(means["date"])).merge(observed)
    return paired.assign(model=name, lead=0)
