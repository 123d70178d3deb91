"""Daily rain from today's and yesterday's, with a model for each wavelet component."""

from typing import cast

import pandas as pd

from hyeto.core.progress import stage
from hyeto.forecasting.protocols import WHOLE_SERIES
from hyeto.records.record import Record
from hyeto.report.stations import where
from hyeto.report.study_words import PICKED_ON_TEST, Paper
from hyeto.workflows.audit import AuditResult, audit
from hyeto.workflows.compare import compare
from hyeto.workflows.studies import timing
from hyeto.workflows.studies.experiment import RAIN_ONLY, Budget, Experiment
from hyeto.workflows.studies.leaks import whole_series_scores
from hyeto.workflows.studies.records import rain_only
from hyeto.workflows.tune import tune

PAPER = Paper(
    credit="Küllahcı and Altunkaynak (2024)",  # noqa: RUF001
    site="Three gauges in Turkey",
    step=None,
    training_share=0.55,
    tests_in_training=True,
    decomposes=True,
    quick_days=46 * 365,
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

    with stage("Testing"):
        tested = study.keep("Models", compare(record, [*decomposed, *learners], **shared))
    study.score("Models", whole_series_scores(study, record, decomposed, lags=2))
    study.claim_score(tested.hindcast, decomposed[0], 0.93)
    for learner, (modwt, dwt) in hybrids.items():
        study.claim_wins(tested.hindcast, modwt, [dwt, learner, "climatology"])
        study.claim_wins(tested.hindcast, dwt, [learner])

    examined = study.searched(record)
    with stage("Audit"):
        study.keep("Audit", cast(AuditResult, audit(examined, decomposed[0], lead=1, **shared)))
    _choose_a_wavelet(study, examined, learners[0])

    how = {"optimizer": study.optimizers or "grid", **study.budget(QUICK, FULL)._asdict(), **shared}
    for place, learner in enumerate(learners):
        journal = study.journal(f"learner-{place + 1}")
        with stage(f"Tuning {learner}"):
            search = tune(examined, learner, search="settings", lead=1, checkpoint=journal, **how)
        study.keep(f"Tuning {learner}", search, shown=place == 0)
        study.claim_search(search, f" on {learner}")


def seconds(study: Experiment) -> float:
    record, learners = rain_only(study.record), study.models or LEARNERS
    count = timing.trials(study.optimizers, study.budget(QUICK, FULL))
    # A learner is fitted alone, and to the four components of two hybrids under two protocols.
    total = sum(
        timing.backtests(study, record, learner, 3 * (1 + 4 * 2 * 2), lags=2, lead=1)
        + timing.evaluations(study, record, learner, count, "settings", lags=2, lead=1)
        for learner in learners
    )
    hybrid, times = f"modwt(mode=sum)+{learners[0]}", 4 + 2 * len(WAVELETS)
    return total + timing.backtests(study, record, hybrid, times, lags=2, lead=1)


@stage("Choice of wavelet")
def _choose_a_wavelet(study: Experiment, record: Record, learner: str) -> None:
    """Pick the wavelet in the training years, and as the paper did, by the leaky test scores."""
    wavelets = WAVELETS if study.full else WAVELETS[:5]
    specs = [f"modwt(mode=sum,wavelet={name})+{learner}" for name in wavelets]
    inside = compare(record, specs, lags=2, lead=1, **study.training).scores
    honest = compare(record, _best(inside), lags=2, lead=1, **study.shared)
    study.keep("Choice of wavelet", honest, shown=False)
    leaky = whole_series_scores(study, record, specs, lags=2, lead=1)
    picked = where(leaky, model=_best(leaky))
    study.score("Choice of wavelet", picked, f"{WHOLE_SERIES}-{PICKED_ON_TEST}")


def _best(scores: pd.DataFrame) -> str:
    rivals = scores[scores["model"] != "climatology"]
    return str(rivals.groupby("model", sort=False)["nse"].mean().fillna(float("-inf")).idxmax())
