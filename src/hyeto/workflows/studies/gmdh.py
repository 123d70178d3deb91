"""Monthly rain by the GMDH family, with and without decompositions and other inputs."""

from itertools import pairwise

import pandas as pd

from hyeto.core.errors import InputError
from hyeto.core.progress import stage
from hyeto.forecasting.backtest import check_decomposable
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe
from hyeto.models.gmdh.catalog import GMDH
from hyeto.report.study_words import NORMAL, Paper
from hyeto.workflows.compare import compare
from hyeto.workflows.forecast import forecast
from hyeto.workflows.studies import timing
from hyeto.workflows.studies.experiment import Budget, Experiment, Names, with_control
from hyeto.workflows.studies.leaks import whole_series_scores
from hyeto.workflows.studies.records import rain_only
from hyeto.workflows.tune import tune

PAPER = Paper(
    credit="the review of GMDH for rainfall by Lake and others",
    site="Forbes",
    step="month",
    metric="r2",
    decomposes=True,
    reported=(("standard GMDH", None, 0.246),),
)
MODELS = tuple(dict.fromkeys(["gmdh-mia", *GMDH]))
RANKED = "wpt", "eemd", "dwt"
"""The order of merit in a study that the review cites."""
QUICK, FULL = Budget(20), Budget(300)


def run(study: Experiment) -> None:
    record, (plain, *variants) = study.record, study.models or MODELS
    shared = {"lead": 12, **study.shared}

    with stage("Variants"):
        tested = study.keep("Variants", compare(record, with_control([plain, *variants]), **shared))
    study.claim_wins(tested.hindcast, plain, ["climatology", NORMAL])
    for variant in variants:
        study.claim_wins(tested.hindcast, variant, [plain])
    one = study.one_station(record)
    study.parts["Forecast"] = forecast(one, plain, lead=12, seed=study.seed, jobs=study.jobs)

    if hybrids := _hybrids(study, plain):
        _decompose(study, plain, hybrids, tested.hindcast)

    if record.predictors:
        alone = {f"{plain} on rain alone": plain}
        blind = study.keep("Rain alone", compare(rain_only(record), alone, **shared), shown=False)
        study.claim_wins(pd.concat([tested.hindcast, blind.hindcast]), plain, alone)
    else:
        study.notes.append("Add --predictors FILE to test whether other inputs help.")

    if study.optimizers or study.asked or study.full:
        how = {"optimizer": study.optimizers, **study.budget(QUICK, FULL)._asdict()}
        with stage("Tuning"):
            search = tune(record, plain, checkpoint=study.journal("search"), **how, **shared)
        study.claim_search(study.keep("Tuning", search))


def seconds(study: Experiment) -> float:
    record, (plain, *variants) = study.record, study.models or MODELS
    count = timing.trials(study.optimizers, study.budget(QUICK, FULL))
    # The search repeats itself and dwells on small networks, at half the cost of random ones.
    count //= 2
    # The first model also forecasts, and is tested on rain alone and before and after its tuning.
    return (
        timing.evaluations(study, record, plain, count, "joint", lead=12)
        + timing.backtests(study, record, plain, 5, lead=12)
        + sum(timing.backtests(study, record, spec, 1, lead=12) for spec in variants)
        + sum(
            timing.backtests(study, record, spec, 2, lead=4)
            for spec in _hybrids(study, plain).values()
        )
    )


@stage("Decompositions")
def _decompose(study: Experiment, plain: str, hybrids: Names, tested: pd.DataFrame) -> None:
    """Set the hybrids against the plain model's hindcast, and against each other."""
    record, specs = study.record, list(hybrids.values())
    decomposed = study.keep("Decompositions", compare(record, specs, lead=4, **study.shared))
    study.score("Decompositions", whole_series_scores(study, record, specs, lead=4))
    hindcast = pd.concat([tested, decomposed.hindcast])
    for spec in specs:
        study.claim_wins(hindcast, spec, [plain])
    for better, worse in pairwise(hybrids[name] for name in RANKED if name in hybrids):
        study.claim_wins(hindcast, better, [worse])


def _hybrids(study: Experiment, estimator: str) -> Names:
    """Return by decomposition the hybrids that the record is long enough for."""
    hybrids, known = {}, study.training_values
    for name in (*RANKED, "hht"):
        spec = f"{name}+{estimator}"
        try:
            check_decomposable(Model(spec, Recipe(model=spec)), known)
            hybrids[name] = spec
        except InputError:
            study.notes.append(f"The training years are too few for {name}, so it was left out.")
    return hybrids
