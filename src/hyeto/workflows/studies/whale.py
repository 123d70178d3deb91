"""Whether it will rain tomorrow, by an LSTM whose inputs and settings whales have chosen."""

import pandas as pd

from hyeto.core.progress import stage
from hyeto.forecasting.recipe import Recipe, Request
from hyeto.forecasting.shuffling import dealt
from hyeto.records.record import Record
from hyeto.report.study_words import ONE_TABLE, ROWS_BY_DATE, SHUFFLED_ROWS, Paper
from hyeto.workflows.compare import compare
from hyeto.workflows.studies import timing
from hyeto.workflows.studies.experiment import Budget, Experiment, tuned_names
from hyeto.workflows.studies.leaks import withheld_scores
from hyeto.workflows.studies.records import end_to_end, fullest
from hyeto.workflows.tune import tune

PAPER = Paper(
    credit="Elshewey, Alhussan, Khafaga, Radwan, El-kenawy and Khodadadi (2025)",
    site="Rain in Australia",
    step=None,
    metric="wet_nse",
    reported=(("lstm", 1, 0.552), ("lstm, tuned", 1, 0.9887)),
)
MODELS = "lstm", "tree", "rf", "mlp", "knn"
OPTIMIZERS = "ad-pso-guided-woa", "guided-woa", "pso", "woa"
SELECTOR = "linear"
QUICK, FULL = Budget(60, repeats=6), Budget(1000, repeats=10)
QUICK_TUNING = Budget(12, repeats=2)
MOST_ROWS = 180_000
"""A table as long as the paper's, gaps included."""


def run(study: Experiment) -> None:
    record, models = study.record, study.models or MODELS
    shared = {"lead": 1, **study.shared}
    searched = study.searched(record)
    if not record.predictors:
        study.notes.append(
            "The paper's inputs are weather, such as humidity and pressure, and this record has "
            "none. The inputs are chosen from past rain and the season."
        )
    if not study.like_paper:
        study.notes.append("Few months are dry, so the amount is scored, not rain or no rain.")
    how = {"optimizer": study.optimizers or OPTIMIZERS, **shared}

    budget, journal = study.budget(QUICK, FULL)._asdict(), study.journal("inputs")
    with stage("Choice of inputs"):
        selection = tune(searched, SELECTOR, search="inputs", checkpoint=journal, **budget, **how)
    study.claim_search(study.keep("Choice of inputs", selection), " on inputs")

    recipes = [Recipe(model=spec, inputs=selection.decision.best.inputs) for spec in models]
    with stage("Testing"):
        tested = study.keep("Models", compare(record, recipe=recipes, **shared))
    study.claim_wins(_scored(study, tested.hindcast), models[0], [*models, "climatology"])
    _split_one_table(study, recipes[0])

    # Each size of network is compiled anew, which would cost more than so short a search.
    spec = models[0] if study.full or study.models else "lstm(units=16,activation=tanh)"
    budget, journal = study.budget(QUICK_TUNING, FULL)._asdict(), study.journal("settings")
    with stage("Tuning"):
        tuning = tune(searched, spec, search="settings", checkpoint=journal, **budget, **how)
    names = tuned_names(models[0])
    study.keep("Tuning", tuning, names=names)
    scored = _scored(study, tuning.hindcast).replace({"model": names})
    study.claim_search(tuning, " on settings")
    study.claim_wins(scored, names["tuned"], models[:1])
    study.claim_score(scored, names["tuned"], 0.9887)


def seconds(study: Experiment) -> float:
    record, (first, *others) = study.record, study.models or MODELS
    count = timing.trials(study.optimizers or OPTIMIZERS, study.budget(QUICK, FULL))
    # The first model is also tested before and after its tuning, and twice on the pooled table.
    pooled = len(_pooled(study).stations) / len(record.stations)
    return (
        timing.evaluations(study, record, SELECTOR, count, "inputs", lead=1)
        + timing.evaluations(study, record, first, count, "settings", lead=1)
        + timing.backtests(study, record, first, 3 + 2 * pooled, lead=1)
        + sum(timing.backtests(study, record, spec, 1, lead=1) for spec in others)
    )


def _split_one_table(study: Experiment, recipe: Recipe) -> None:
    """Score one model of all stations on a random fifth of their rows, and on the test years."""
    table, rows = end_to_end(_pooled(study))
    if len(rows) > 1:
        study.notes.append(f"The one table has {len(rows)} stations, and one climatology for all.")
    splits = {
        SHUFFLED_ROWS: dealt(len(table), 5, study.seed)[0],
        ROWS_BY_DATE: rows[:, study.network.step_at(study.test_from) :].ravel(),
    }
    part = ONE_TABLE if len(rows) > 1 else "Split of rows"
    for protocol, withheld in splits.items():
        study.score(part, withheld_scores(study, protocol, table, recipe, [withheld]))


def _pooled(study: Experiment) -> Record:
    return fullest(study.network, max(MOST_ROWS // len(study.network), 1))


def _scored(study: Experiment, hindcast: pd.DataFrame) -> pd.DataFrame:
    """Return for days the hindcast of whether it rains, 0 or 1, in place of how much."""
    if not study.like_paper:
        return hindcast
    known = hindcast.dropna(subset="observed_mm")
    return known.assign(
        point_mm=known["p_wet"], observed_mm=1.0 * (known["observed_mm"] >= Request().wet)
    )
