"""What a search found, in sentences that the terminal and the report share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hyeto.forecasting.tuning.decision import Decision
from hyeto.forecasting.tuning.runs import Plan
from hyeto.forecasting.tuning.tables import Searches
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.trials import Candidate
from hyeto.report import words
from hyeto.verify.scores import block_of
from hyeto.verify.significance import bootstrap_skill


def verdict(decision: Decision, hindcast: pd.DataFrame, step: str, seed: int) -> str:
    """Say whether tuning helped: what was decided in the training years, and how that tested."""
    gains = (
        f"gained {_points(decision.search_gain)} of skill on the folds that chose it, and "
        f"{_points(decision.check_gain)} on one that it had not seen"
    )
    match decision.reason:
        case "unbeaten":
            return "Tuning did not help, so the defaults stay: no candidate beat them."
        case "noise":
            return (
                f"Tuning did not help, so the defaults stay: the best candidate {gains}, "
                "which shows no more than luck."
            )
        case "default failed":
            return "The default settings cannot be fitted here, so the best candidate is taken."
        case "leaner":
            taken = "The recipe keeps the default settings, and only the inputs that matter."
        case "gain":
            taken = f"The recipe is the best candidate, which {gains}."
    return f"{_on_the_test_years(hindcast, step, seed)} {taken}"


def best_found(task: Task, best: Candidate) -> list[str]:
    """Return the best candidate's inputs and the settings that it changed."""
    changed = [
        f"{name}={setting(value)}"
        for name, value in best.settings.items()
        if value != task.default.settings[name]
    ]
    offered = len(task.default.inputs)
    inputs = f"{len(best.inputs)} of {offered}: {', '.join(best.inputs)}"
    return [
        f"Best inputs found: {f'all {offered}' if len(best.inputs) == offered else inputs}",
        *[f"Best settings found: {', '.join(changed) or 'the defaults'}"] * bool(task.space),
    ]


def ranking(optimizers: pd.DataFrame) -> dict[str, list[str]]:
    """Return the summary of each optimizer's runs, as columns of text."""
    headers = {"mean": "Mean fitness", "best": "Best", "worst": "Worst", "spread": "Spread"}
    return {
        "Optimizer": list(optimizers["optimizer"]),
        **{text: [words.number(x, 4) for x in optimizers[name]] for name, text in headers.items()},
        "Mean skill": [words.percent(skill, 1) for skill in optimizers["skill"]],
        "Inputs kept": [words.percent(share) for share in optimizers["selection_size"]],
    }


def notes(searches: Searches, plan: Plan, stations: int) -> Iterator[str]:
    trials, used = searches.trials, len(searches.task.folds.stations)
    failures = trials["failure"][trials["failure"] != ""]
    if len(failures):
        yield (
            f"{len(failures):,} of {len(trials):,} evaluations failed, and trials.csv gives the "
            f"causes. The first: {failures.iloc[0]}"
        )
    planned = plan.budget * len(searches.runs)
    if plan.time_limit and len(trials) < planned:
        yield f"The time limit ended the search after {len(trials):,} of {planned:,} evaluations."
    if stations > 1:
        yield (
            f"One recipe serves all {stations:,} stations, chosen by its mean skill at "
            f"{'them all' if used == stations else f'the {used} with the most values'}."
        )


def setting(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value).lower()


def _on_the_test_years(hindcast: pd.DataFrame, step: str, seed: int) -> str:
    paired = (
        hindcast.pivot(index=["issued", "station", "lead"], columns="model", values="pinball_mm")
        .reindex(columns=["tuned", "default"])
        .dropna()
    )
    tuned, default = paired.groupby("issued").sum().to_numpy().T
    block = block_of(step, hindcast["lead"].max())
    low, high = bootstrap_skill(tuned, default, block, seed)
    if np.isnan(low):
        return "The test years cannot tell whether tuning helped."
    claim = "helped" if low > 0 else "did harm" if high < 0 else "made no clear difference"
    saved = 1 - tuned.sum() / default.sum()
    return (
        f"Tuning {claim} on the test years, where it saved {words.percent(saved, 1)} of the "
        f"defaults' error (95% interval {words.percent(low, 1)} to {words.percent(high, 1)})."
    )


def _points(gain: float) -> str:
    return f"{words.number(100 * gain, 2)} points"
