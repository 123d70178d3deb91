"""A search as tables: every evaluation, every run's best, and the inputs that those chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hyeto.forecasting.tuning.runs import Run
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.trials import Trial, best_of
from hyeto.verify.groups import anova, rank_tests


@dataclass(frozen=True)
class Searches:
    """The runs of one task."""

    task: Task
    runs: Sequence[Run]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row per evaluation. One that is `repeated`, from any run, was not fitted again."""
        seen: set[str] = set()
        rows = []
        for run in self.runs:
            for number, trial in enumerate(run.trials, 1):
                place = {"optimizer": run.optimizer, "repeat": run.repeat, "trial": number}
                ending = {"repeated": trial.candidate.key in seen, "failure": trial.outcome.failure}
                rows.append(place | self._described(trial) | ending)
                seen.add(trial.candidate.key)
        return pd.DataFrame(rows)

    @cached_property
    def winners(self) -> pd.DataFrame:
        """The best evaluation of each run."""
        return pd.DataFrame(
            {"optimizer": run.optimizer, "repeat": run.repeat}
            | self._described(best_of(run.trials))
            for run in self.runs
        )

    @cached_property
    def optimizers(self) -> pd.DataFrame:
        """The papers' summary of each optimizer's runs, the best first."""
        share = self.winners["n_inputs"] / max(len(self.task.default.inputs), 1)
        runs = self.winners.assign(share=share).groupby("optimizer", sort=False)
        summary = runs.agg(
            runs=("fitness", "count"),
            mean=("fitness", "mean"),
            best=("fitness", "min"),
            worst=("fitness", "max"),
            spread=("fitness", "std"),
            skill=("skill", "mean"),
            selection_size=("share", "mean"),
        )
        return summary.sort_values("mean", kind="stable").reset_index()

    @cached_property
    def tests(self) -> pd.DataFrame:
        """ANOVA of the runs' best fitness, then a rank-sum test for each pair of optimizers."""
        runs = self.winners.dropna(subset="fitness").groupby("optimizer", sort=False)["fitness"]
        groups = {str(name): fitness.to_numpy() for name, fitness in runs}
        statistic, p_value = anova(list(groups.values()))
        rows = [("anova", "all", "", statistic, p_value, np.nan)]
        rows += [("wilcoxon", *pair) for pair in rank_tests(groups)]
        columns = ["test", "optimizer", "against", "statistic", "p_value", "p_holm"]
        return pd.DataFrame(rows, columns=columns)

    def inputs(self, in_recipe: Sequence[str]) -> pd.DataFrame:
        """Return how often each input was chosen: by the runs' winners, and by all candidates."""
        names = self.task.default.inputs

        def share(trials: Sequence[Trial]) -> list[float]:
            return [sum(name in t.candidate.inputs for t in trials) / len(trials) for name in names]

        return pd.DataFrame(
            {
                "input": names,
                "in_recipe": [name in in_recipe for name in names],
                "share_of_winners": share([best_of(run.trials) for run in self.runs]),
                "share_of_trials": share([trial for run in self.runs for trial in run.trials]),
            }
        )

    def _described(self, trial: Trial) -> dict[str, object]:
        candidate, fitness = trial.candidate, np.nan if trial.outcome.failure else trial.loss
        return {
            "fitness": fitness,
            "skill": self.task.skill(candidate, fitness),
            **{name: candidate.settings[name] for name in self.task.space},
            "n_inputs": len(candidate.inputs),
            "inputs": ";".join(candidate.inputs),
        }
