"""Daily rain from today's and yesterday's, with a model for each wavelet component."""

import pandas as pd

from hyeto.forecasting.protocols import WHOLE_SERIES
from hyeto.report.stations import where
from hyeto.report.study_words import PICKED_ON_TEST, Paper
from hyeto.workflows.audit import audit
from hyeto.workflows.compare import compare
from hyeto.workflows.studies.experiment import Budget, Experiment
from hyeto.workflows.studies.leaks import leaky_scores
from hyeto.workflows.studies.records import RAIN_ONLY, fullest, rain_only
from hyeto.workflows.tune import tune

PAPER = Paper(
    credit="Küllahcı and Altunkaynak (2024)",  # noqa: RUF001
    site="Three gauges in Turkey",
    step=None,
    training_share=0.55,
    reported=(
        *(("modwt hybrids, best", lead, nse) for lead, nse in enumerate((0.98, 0.87, 0.83), 1)),
        *(("dwt hybrids, best", lead, nse) for lead, nse in enumerate((0.86, 0.69, 0.60), 1)),
        *(("learners alone, best", lead, nse) for lead, nse in enumerate((0.60, 0.47, 0.38), 1)),
    ),
)
LEARNERS = "elm", "anfis", "xgboost", "knn", "mlp(loss=squared)", "lstm(loss=squared)"
WAVELETS = "haar", "db4", "fk8", "sym4", "coif2", "db2", "db8", "sym8", "coif4", "fk4", "fk14"
QUICK, FULL = Budget(8), Budget(729)


def run(study: Experiment) -> None:
    record, shared = rain_only(study.record), {"lags": 2, **study.shared}
    study.notes.append(RAIN_ONLY)
    learners = study.models or (LEARNERS if study.full else LEARNERS[:3])
    hybrids = {each: [f"{name}(mode=sum)+{each}" for name in ("modwt", "dwt")] for each in learners}
    decomposed = [spec for pair in hybrids.values() for spec in pair]

    tested = study.keep("Models", compare(record, [*decomposed, *learners], **shared))
    study.score("Models", leaky_scores(study, WHOLE_SERIES, record, decomposed, lags=2))
    study.claim_score(tested.hindcast, decomposed[0], 0.93)
    for learner, (modwt, dwt) in hybrids.items():
        study.claim_wins(tested.hindcast, modwt, [dwt, learner, "climatology"])
        study.claim_wins(tested.hindcast, dwt, [learner])

    one, shared = record if study.full else fullest(record, 1), shared | {"lead": 1}
    study.keep("Audit", audit(one, decomposed[0], **shared))

    wavelets = WAVELETS if study.full else WAVELETS[:5]
    specs = [f"modwt(mode=sum,wavelet={name})+{learners[0]}" for name in wavelets]
    inside = compare(one, specs, lags=2, lead=1, **study.training).scores
    study.keep("Choice of wavelet", compare(one, _best(inside), **shared), shown=False)
    leaky = leaky_scores(study, WHOLE_SERIES, one, specs, lags=2, lead=1)
    picked = where(leaky, model=_best(leaky))
    study.score("Choice of wavelet", picked, f"{WHOLE_SERIES}-{PICKED_ON_TEST}")

    for learner in learners:
        how = {"optimizer": study.optimizers or "grid", **study.budget(QUICK, FULL)}
        search = tune(one, learner, search="settings", **how, **shared)
        study.keep(f"Tuning {learner}", search, shown=learner == learners[0])
        study.claim_search(search, f" on {learner}")


def workload(study: Experiment) -> dict[str, int]:
    budget, repeats = study.budget(QUICK, FULL).values()
    # A learner is fitted alone and to four components of four hybrids, at three leads.
    fits = 17 * 3 + budget * repeats * max(len(study.optimizers), 1)
    return dict.fromkeys(study.models or LEARNERS, fits)


def _best(scores: pd.DataFrame) -> str:
    rivals = scores[scores["model"] != "climatology"]
    return str(rivals.groupby("model", sort=False)["nse"].mean().fillna(float("-inf")).idxmax())
