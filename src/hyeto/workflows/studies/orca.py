"""Monthly rain from its last twelve values, by a DRSN-TCN and a forest, tuned by orcas."""

from collections import defaultdict
from functools import partial

import pandas as pd

from hyeto.core.progress import stage
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.shuffling import dealt
from hyeto.optimize.trials import Trial, best_of
from hyeto.report.stations import where
from hyeto.report.study_words import NORMAL, PICKED_ON_FOLDS, SHUFFLED_FOLDS, Paper
from hyeto.verify.point import point_scores
from hyeto.workflows.compare import compare
from hyeto.workflows.studies import timing
from hyeto.workflows.studies.experiment import RAIN_ONLY, Budget, Experiment, with_control
from hyeto.workflows.studies.leaks import picked_on_folds, withheld_scores
from hyeto.workflows.studies.places import places_to_map
from hyeto.workflows.studies.records import rain_only
from hyeto.workflows.studies.uncertainty import uncertainty
from hyeto.workflows.tune import TuneResult, tune

PAPER = Paper(
    credit="Ehteram, Afshari Nia, Panahi and Shabanian (2024)",
    site="Kashan Plain",
    step="month",
    reported=(("drsn-tcn-rf", 1, 0.96), ("tcn-rf", 1, 0.94)),
)
DTR, TCN_RF, DRSN_TCN, TCN = (
    f"{name}(loss=squared)" for name in ("drsn-tcn-rf", "tcn-rf", "drsn-tcn", "tcn")
)
MODELS = DTR, TCN_RF, DRSN_TCN, TCN, "rf"
OPTIMIZERS = "gm-opa", "opa", "pso", "crow", "sca"
LAGS, LEADS, FOLDS = tuple(range(1, 13)), (1, 3, 5, 7), (2, 5, 10)
QUICK, FULL = Budget(90, repeats=6), Budget(120 * 300, repeats=3)


def run(study: Experiment) -> None:
    record, models = rain_only(study.record), study.models or MODELS
    shared = {"lags": LAGS, **study.shared}
    study.notes += [RAIN_ONLY, f"The searches, the ANOVA and any maps use {_searched(study)}."]

    with stage("Testing"):
        tested = compare(record, with_control(models), lead=LEADS[-1], **shared)
    study.keep("Models", tested)
    study.claim_score(tested.hindcast, models[0], 0.96)
    study.claim_wins(tested.hindcast, models[0], [*models, "climatology", NORMAL])
    study.claim_wins(tested.hindcast, DRSN_TCN, [TCN])
    first, folds = Recipe(model=models[0], lags=LAGS), dealt(len(record), 10, study.seed)
    study.score("Models", withheld_scores(study, SHUFFLED_FOLDS, record, first, folds))

    budget = study.budget(QUICK, FULL)._asdict()
    how = {"optimizer": _optimizers(study), "checkpoint": study.journal("search"), **budget}
    with stage("Search"):
        search = study.keep("Search", tune(record, _searched(study), lead=1, **how, **shared))
    study.claim_search(search)
    study.tables["anova"] = uncertainty(search, 8 if study.full else 4, **shared)
    if study.tables["anova"].empty:
        study.notes.append(
            "There is no ANOVA. It needs winners that differ in both inputs and settings, and fit "
            "in every pairing. Raise --repeats or --budget."
        )
    _search_on_shuffled_folds(study, search)
    _map_the_winners(study, search)


def seconds(study: Experiment) -> float:
    record, spec, budget = rain_only(study.record), _searched(study), study.budget(QUICK, FULL)
    # An honest evaluation takes three fits on part of the years, and a shuffled fold one on most.
    count = timing.trials(_optimizers(study), budget) + budget.budget * sum(FOLDS) / 2
    # Winners are tested again: on the shuffled folds, for the ANOVA and at each place mapped.
    places = places_to_map(study)
    again = 100 + (10 * len(places.stations) / len(record.stations) if places else 0)
    models = study.models or MODELS
    return (
        timing.evaluations(study, record, spec, count, "joint", lags=LAGS, lead=1)
        + timing.backtests(study, record, spec, again, lags=LAGS, lead=1)
        + sum(timing.backtests(study, record, x, 1, lags=LAGS, lead=LEADS[-1]) for x in models)
    )


@stage("Search on shuffled folds")
def _search_on_shuffled_folds(study: Experiment, search: TuneResult) -> None:
    """Pick a winner on K folds and report it on them, as the paper did; then test it honestly.

    The folds are dealt from the training years, so that the test years can still judge the winner.
    """
    record, task, spec = search.record, search.searches.task, _searched(study)
    training = record.between(0, record.step_at(study.test_from))
    optimizer, budget = _optimizers(study)[0], study.budget(QUICK, FULL).budget
    winner, leaky, honest = f"{spec}, picked on folds", {}, {}
    for count in FOLDS:
        picked = picked_on_folds(study, task, count, optimizer, budget)
        recipes = {winner: picked, spec: task.recipe}
        folds = dealt(len(training), count, study.seed)
        leaky[count] = withheld_scores(study, PICKED_ON_FOLDS, training, recipes, folds)
        honest[count] = study.heed(compare(record, recipe=recipes, lead=1, **study.shared)).scores

    best = min(FOLDS, key=lambda count: where(leaky[count], model=winner)["rmse"].mean())
    for scores in honest[best], leaky[best]:
        study.score("Search on shuffled folds", scores[scores["model"] != spec])
    both = {"shuffled folds": pd.concat(leaky), "test years": pd.concat(honest)}
    table = pd.concat(both, names=["scored_on", "folds", None])
    table = table.groupby(["scored_on", "model", "folds"], sort=False)[["nse", "rmse"]].mean()
    study.tables["folds"] = table.reset_index().assign(kept=lambda rows: rows["folds"] == best)


@stage("Maps")
def _map_the_winners(study: Experiment, search: TuneResult) -> None:
    """Test each optimizer's winner across the network, and the first one's at every lead."""
    study.mapped = places_to_map(study)
    if study.mapped is None:
        return
    trials: dict[str, list[Trial]] = defaultdict(list)
    for each in search.searches.runs:
        trials[each.optimizer] += each.trials
    task, first = search.searches.task, _optimizers(study)[0]
    recipes = {name: task.recipe_of(best_of(each).candidate) for name, each in trials.items()}
    tested = partial(compare, study.mapped, **study.shared)
    near = study.heed(tested(recipe=recipes, lead=1)).hindcast
    far = study.heed(tested(recipe={first: recipes[first]}, lead=LEADS[-1])).hindcast
    known = pd.concat([near, far[far["lead"].isin(LEADS[1:])]]).dropna(subset="observed_mm")
    scores = known.groupby(["station", "model", "lead"], sort=False).apply(_point_scores)
    study.tables["places"] = scores.reset_index()


def _point_scores(hindcast: pd.DataFrame) -> pd.Series:
    scores = point_scores(hindcast["point_mm"].to_numpy(), hindcast["observed_mm"].to_numpy())
    return pd.Series(scores)[["rmse", "mae", "nse"]]


def _optimizers(study: Experiment) -> list[str]:
    agents = "(population=120)" if study.full else ""
    return list(study.optimizers or (name + agents for name in OPTIMIZERS))


def _searched(study: Experiment) -> str:
    """Hundreds of networks would take too long, so the small budget searches a quick model."""
    if study.models:
        return study.models[0]
    return DTR if study.full else "elm"
