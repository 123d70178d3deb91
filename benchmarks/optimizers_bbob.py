"""Rank every optimizer, and mealpy's versions, on the 24 BBOB functions in 10 dimensions.

Needs `ioh` and `mealpy`. All get the same evaluations and mealpy the same population as hyeto.
TPE runs at the small budget only: its own cost grows with the square of the budget.
"""

import itertools

import ioh
import numpy as np
import pandas as pd
from measure import print_table
from optimizers import MEALPY, solve_with_mealpy

from hyeto.core.parallel import parallel_map
from hyeto.optimize.catalog import OPTIMIZERS
from hyeto.optimize.minimize import minimize

BOUNDS = [(-5, 5)] * 10
INSTANCES = (1, 2, 3)
AGENTS = {200: 10, 3000: 30}  # By budget.


def gap(name, budget, function, instance):
    """Return how far above the optimum the best of the first `budget` evaluations lies."""
    problem, values = ioh.get_problem(function, instance, len(BOUNDS)), []

    def f(x):
        values.append(problem(x))
        return values[-1]

    if name in MEALPY:
        agents = min(AGENTS[budget], 20) if name.endswith("bat") else AGENTS[budget]
        solve_with_mealpy(MEALPY[name], f, BOUNDS, agents, budget // agents - 1, instance)
    else:
        minimize(f, BOUNDS, name, budget, instance)
    return max(min(values[:budget]) - problem.optimum.y, 1e-8)


def gaps_on(task):
    names = [name for name in [*OPTIMIZERS, *MEALPY] if name != "tpe" or task[0] == min(AGENTS)]
    return {name: gap(name, *task) for name in names}


def summary(budget):
    tasks = list(itertools.product([budget], range(1, 25), INSTANCES))
    gaps = pd.DataFrame(parallel_map(gaps_on, tasks, "BBOB"))
    return pd.DataFrame(
        {
            f"Mean rank at {budget}": gaps.rank(axis=1).mean(),
            f"Beats random at {budget}, %": 100 * gaps.lt(gaps["random"], axis=0).mean(),
            f"Geometric mean gap at {budget}": np.exp(np.log(gaps).mean()),
        }
    )


if __name__ == "__main__":
    table = pd.concat(map(summary, AGENTS), axis=1)
    table = table.sort_values(table.columns[0])
    print_table(["Optimizer", *table.columns], list(table.itertuples()))
