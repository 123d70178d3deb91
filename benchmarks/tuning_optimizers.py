"""Rank every optimizer, and mealpy's versions, on real tuning tasks. No test year is read.

A task is a cheap model on a monthly record, its inputs and settings searched together, one month
ahead. All start from the defaults and get the same evaluations. The rank is by the best fitness;
"check" is that candidate's skill on the fold that the search never saw, less the task's mean.
Without `mealpy`, its rows are left out.
"""

import argparse
import importlib.util
import itertools

import numpy as np
import pandas as pd
from measure import DATA, print_table
from optimizers import MEALPY, solve_with_mealpy

import hyeto
from hyeto.core.parallel import parallel_map, seed_for, using
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Request
from hyeto.forecasting.tuning.folds import Folds
from hyeto.forecasting.tuning.runs import Plan, runs_of
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.catalog import OPTIMIZERS
from hyeto.optimize.trials import Candidate, best_of, settings_at

MODELS = ["elm", "knn", "modwt+linear", "tree"]
AGENTS = 5  # As hyeto chooses for budgets up to 119.


def with_mealpy(peer, task, budget, seed):
    inputs, tried = task.default.inputs, [(task.fitness(task.default), task.default)]

    def fitness(x):
        genes, shares = x[: len(inputs)], (x[len(inputs) :] + 1) / 2
        chosen = tuple(itertools.compress(inputs, (genes > 0) | (genes == genes.max())))
        candidate = Candidate(settings_at(task.space, shares.tolist()), chosen)
        try:
            tried.append((task.fitness(candidate), candidate))
        except (hyeto.InputError, hyeto.FitError):
            tried.append((1e9, candidate))
        return tried[-1][0]

    bounds = [(-1, 1)] * (len(inputs) + len(task.space))
    solve_with_mealpy(peer, fitness, bounds, AGENTS, budget // AGENTS - 1, seed)
    return min(tried[:budget], key=lambda pair: pair[0])


def results(job):
    case, model, budget = job
    until = pd.Timestamp(case["test_from"]) - pd.Timedelta(days=1)
    record = hyeto.read(DATA / "benchmark" / case["file"], issued=until)
    seed = seed_for(0, case["file"], model)
    recipe = hyeto.Recipe(model=model, seed=seed, forecast=Request(lead=1))
    task = Task.of(recipe, Folds.of(record, Model(model, recipe)))
    best = {}
    for run in runs_of(task, Plan(list(OPTIMIZERS), budget, 1, "joint", None)):
        best[run.optimizer] = best_of(run.trials).loss, best_of(run.trials).candidate
    if importlib.util.find_spec("mealpy"):
        best |= {name: with_mealpy(peer, task, budget, seed) for name, peer in MEALPY.items()}
    table = pd.DataFrame(best, index=["fitness", "candidate"]).T
    checks = [task.folds.losses(task.recipe_of(each), True)[-1] for each in table["candidate"]]
    fitness, check = table["fitness"].astype(float), -100 * np.nanmean(checks, axis=1)
    return pd.DataFrame(
        {
            "Mean rank": fitness.rank(),
            "Beats random, %": 100.0 * (fitness < fitness["random"]),
            "Behind the best, points": 100 * (fitness - fitness.min()),
            "Check, points": check - check.mean(),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=100)
    parser.add_argument("--tasks", type=int, default=16, help="at most 32")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    cases = pd.read_csv(DATA / "benchmark" / "cases.csv")
    cases = cases[cases["file"].str.startswith("monthly")].to_dict("records")
    jobs = [
        (case, MODELS[(place + turn) % len(MODELS)], options.budget)
        for turn in range(len(MODELS))
        for place, case in enumerate(cases)
    ]
    with using(options.jobs):
        each = pd.concat(parallel_map(results, jobs[: options.tasks], "Tasks")).groupby(level=0)
    table = each.mean().sort_values("Mean rank")
    table.insert(1, "Its standard error", each["Mean rank"].sem())
    print_table(["Optimizer", *table.columns], list(table.itertuples()), ".2f")


if __name__ == "__main__":
    main()
