"""Monthly rain from its last twelve values, by a DRSN-TCN and a forest, tuned by orcas."""

from hyeto.forecasting.shuffling import FEWER_FOLDS, SHUFFLED_FOLDS
from hyeto.report.study_words import NORMAL, Paper
from hyeto.workflows.compare import compare
from hyeto.workflows.studies.experiment import Budget, Experiment, with_control
from hyeto.workflows.studies.leaks import leaky_scores
from hyeto.workflows.studies.records import RAIN_ONLY, rain_only
from hyeto.workflows.studies.uncertainty import uncertainty
from hyeto.workflows.tune import tune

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
QUICK, FULL = Budget(90, repeats=6), Budget(120 * 300, repeats=3)


def run(study: Experiment) -> None:
    record, models = rain_only(study.record), study.models or MODELS
    shared = {"lags": 12, **study.shared}

    tested = study.keep("Models", compare(record, with_control(models), lead=7, **shared))
    study.claim_score(tested.hindcast, models[0], 0.96)
    study.claim_wins(tested.hindcast, models[0], [*models, "climatology", NORMAL])
    study.claim_wins(tested.hindcast, DRSN_TCN, [TCN])
    for protocol in SHUFFLED_FOLDS, *FEWER_FOLDS:
        study.score("Models", leaky_scores(study, protocol, record, models[0], lags=12, lead=1))

    agents = "(population=120)" * study.full
    optimizers = study.optimizers or [name + agents for name in OPTIMIZERS]
    budget = study.budget(QUICK, FULL)
    search = tune(record, _searched(study), optimizer=optimizers, lead=1, **budget, **shared)
    study.claim_search(study.keep("Search", search))
    study.notes += [RAIN_ONLY, f"The optimizers and the ANOVA were run on {_searched(study)}."]
    study.tables["anova"] = uncertainty(search, 8 if study.full else 4, **shared)


def workload(study: Experiment) -> dict[str, int]:
    budget, repeats = study.budget(QUICK, FULL).values()
    return {_searched(study): budget * repeats * (len(study.optimizers or OPTIMIZERS) + 1)}


def _searched(study: Experiment) -> str:
    """Hundreds of networks would take too long, so the small budget searches a quick model."""
    return study.models[0] if study.models else DTR if study.full else "elm"
