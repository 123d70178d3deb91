"""Whether it will rain tomorrow, by an LSTM whose inputs and settings whales have chosen."""

import pandas as pd

from hyeto.forecasting.recipe import Recipe, Request
from hyeto.forecasting.shuffling import SHUFFLED_ROWS
from hyeto.report.study_words import Paper
from hyeto.workflows.compare import compare
from hyeto.workflows.studies.experiment import Budget, Experiment, tuned_names
from hyeto.workflows.studies.leaks import leaky_scores
from hyeto.workflows.studies.records import fullest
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


def run(study: Experiment) -> None:
    record, models = study.record, study.models or MODELS
    optimizers, shared = study.optimizers or OPTIMIZERS, {"lead": 1, **study.shared}
    searched = record if study.full else fullest(record, 1)
    budget = study.budget(QUICK, FULL)

    selection = tune(searched, SELECTOR, optimizer=optimizers, search="inputs", **budget, **shared)
    study.claim_search(study.keep("Choice of inputs", selection), " on inputs")

    recipes = [Recipe(model=spec, inputs=selection.decision.best.inputs) for spec in models]
    tested = study.keep("Models", compare(record, recipe=recipes, **shared))
    study.claim_wins(_rained(tested.hindcast), models[0], [*models, "climatology"])
    shuffled = leaky_scores(study, SHUFFLED_ROWS, record, None, recipe=recipes[0], lead=1)
    study.score("Models", shuffled)

    spec = models[0]
    if not study.full:
        # Each size of network is compiled anew, which would cost more than so short a search.
        spec = spec if study.models else "lstm(units=16,activation=tanh)"
        budget = study.budget(QUICK_TUNING, FULL)
    tuning = tune(searched, spec, optimizer=optimizers, search="settings", **budget, **shared)
    names = tuned_names(models[0])
    rained = _rained(study.keep("Tuning", tuning, names=names).hindcast).replace({"model": names})
    study.claim_search(tuning, " on settings")
    study.claim_wins(rained, names["tuned"], models[:1])
    study.claim_score(rained, names["tuned"], 0.9887)


def workload(study: Experiment) -> dict[str, int]:
    budget, repeats = study.budget(QUICK, FULL).values()
    evaluations = budget * repeats * (len(study.optimizers or OPTIMIZERS) + 1)
    return dict.fromkeys([SELECTOR, (study.models or MODELS)[0]], evaluations)


def _rained(hindcast: pd.DataFrame) -> pd.DataFrame:
    """Return the hindcast of whether it rains, 0 or 1, in place of how much."""
    known = hindcast.dropna(subset="observed_mm")
    return known.assign(
        point_mm=known["p_wet"], observed_mm=1.0 * (known["observed_mm"] >= Request().wet)
    )
