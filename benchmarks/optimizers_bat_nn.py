"""`bat-nn` beside mealpy's bat algorithm: 20 bats, 100 hidden units, 1,000 iterations.

Needs `mealpy`. The rows are 30 years of months by 5 inputs, the size of the bat paper's. mealpy
calls a plain NumPy network once per bat, in double or in single precision; hyeto's is single.
"""

import argparse

import numpy as np
from measure import call, print_table
from optimizers import MEALPY, solve_with_mealpy
from threadpoolctl import threadpool_limits

import hyeto

BATS, UNITS, ROWS, INPUTS = 20, 100, 360, 5
X = np.random.default_rng(0).normal(size=(ROWS, INPUTS))
Y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2
Y = (Y - Y.mean()) / Y.std()


def with_hyeto(iterations):
    size = {"units": UNITS, "population": BATS, "iterations": iterations}
    model = hyeto.estimator("bat-nn", optimizer="bat", decay=0, **size).fit(X, Y)
    return float(np.sqrt(np.mean((model.predict(X) - Y) ** 2)))


def with_mealpy(iterations, dtype):
    inputs, target = X.astype(dtype), Y.astype(dtype)

    def rmse(weights):
        weights = weights.astype(dtype, copy=False)
        inner = weights[: UNITS * INPUTS].reshape(INPUTS, UNITS)
        biases, outer = weights[UNITS * INPUTS : -1].reshape(2, UNITS)
        errors = np.tanh(inputs @ inner + biases) @ outer + weights[-1] - target
        return float(np.sqrt(errors @ errors / ROWS))

    bounds = [(-1, 1)] * (UNITS * (INPUTS + 2) + 1)
    return solve_with_mealpy(MEALPY["mealpy bat"], rmse, bounds, BATS, iterations)


def row(train, iterations):
    train(1)
    errors = []
    return call(lambda: errors.append(train(iterations)), repeats=2).cpu_s, errors[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=1000)
    sides = {
        "hyeto": with_hyeto,
        "mealpy": lambda iterations: with_mealpy(iterations, np.float64),
        "mealpy, single precision": lambda iterations: with_mealpy(iterations, np.float32),
    }
    with threadpool_limits(1):
        costs = {name: row(train, parser.parse_args().iterations) for name, train in sides.items()}
    rows = [[name, cpu_s, cpu_s / costs["hyeto"][0], rmse] for name, (cpu_s, rmse) in costs.items()]
    print_table(["Trainer", "CPU s", "Times hyeto's", "Training RMSE"], rows)
