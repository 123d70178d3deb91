"""Monthly rain by the GMDH family, with and without decompositions and other inputs."""

import pandas as pd

from hyeto.forecasting.protocols import WHOLE_SERIES
from hyeto.models.gmdh.catalog import GMDH
from hyeto.report.study_words import NORMAL, Paper
from hyeto.workflows.compare import compare
from hyeto.workflows.studies.experiment import Budget, Experiment, with_control
from hyeto.workflows.studies.leaks import leaky_scores
from hyeto.workflows.studies.records import rain_only
from hyeto.workflows.tune import tune

PAPER = Paper(
    credit="the review of GMDH for rainfall by Lake and others",
    site="Forbes",
    step="month",
    metric="r2",
    reported=(("standard GMDH", None, 0.246),),
)
MODELS = tuple(dict.fromkeys(["gmdh-mia", *GMDH]))
RANKED = "wpt", "eemd", "dwt"
QUICK, FULL = Budget(20), Budget(300)


def run(study: Experiment) -> None:
    record, (plain, *variants) = study.record, study.models or MODELS
    shared = {"lead": 12, **study.shared}

    tested = study.keep("Variants", compare(record, with_control([plain, *variants]), **shared))
    study.claim_wins(tested.hindcast, plain, ["climatology", NORMAL])
    for variant in variants:
        study.claim_wins(tested.hindcast, variant, [plain])

    hybrids = [f"{name}+{plain}" for name in (*RANKED, "hht")]
    decomposed = study.keep("Decompositions", compare(record, hybrids, lead=4, **study.shared))
    leaky = leaky_scores(study, WHOLE_SERIES, record, hybrids, lead=4)
    study.score("Decompositions", leaky)
    hindcast = pd.concat([tested.hindcast, decomposed.hindcast])
    for at, hybrid in enumerate(hybrids):
        study.claim_wins(hindcast, hybrid, [*hybrids[at + 1 : len(RANKED)][:1], plain])

    if record.predictors:
        alone = {f"{plain} on rain alone": plain}
        blind = study.keep("Rain alone", compare(rain_only(record), alone, **shared), shown=False)
        study.claim_wins(pd.concat([tested.hindcast, blind.hindcast]), plain, alone)
    else:
        study.notes.append("Add --predictors FILE to test whether other inputs help.")

    if study.optimizers or study.full:
        budget = study.budget(QUICK, FULL)
        search = tune(record, plain, optimizer=study.optimizers, **budget, **shared)
        study.claim_search(study.keep("Tuning", search))


def workload(study: Experiment) -> dict[str, int]:
    budget, repeats = study.budget(QUICK, FULL).values()
    first, *variants = study.models or MODELS
    fits = 10 + budget * repeats * max(len(study.optimizers), 1)
    return dict.fromkeys(variants, 12) | {first: 12 * fits}
