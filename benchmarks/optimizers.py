"""Speed beside mealpy: 120 agents, 300 iterations, a shifted sphere in 30 dimensions.

Needs `mealpy`. Each side gets its fastest way to call the function: hyeto a row per agent,
mealpy one agent at a time. "Cold" is a whole process on one thread, imports included.
"""

import sys

import numpy as np
from measure import ONE_THREAD, call, command, print_table

AGENTS, ITERATIONS, DIMENSIONS = 120, 300, 30
SHIFT = np.random.default_rng(0).uniform(-80, 80, DIMENSIONS)
PEERS = {"pso": "PSO.LDW_PSO", "woa": "WOA.OriginalWOA", "sca": "SCA.OriginalSCA"}
MEALPY = {f"mealpy {name}": peer for name, peer in (PEERS | {"bat": "BA.OriginalBA"}).items()}


def sphere(x):
    offset = x - SHIFT
    return np.vecdot(offset, offset)


def with_hyeto(name, iterations=ITERATIONS):
    from hyeto.optimize.minimize import minimize

    spec, budget = f"{name}(population={AGENTS})", AGENTS * (iterations + 1)
    return minimize(sphere, [(-100, 100)] * DIMENSIONS, spec, budget, vectorized=True).fun


def solve_with_mealpy(peer, f, bounds, agents, iterations, seed=0):
    import mealpy

    module, method = peer.split(".")
    solver = getattr(getattr(mealpy, module), method)(epoch=iterations, pop_size=agents)
    box = mealpy.FloatVar(*np.transpose(bounds))
    problem = {"obj_func": f, "bounds": box, "minmax": "min", "log_to": None}
    return solver.solve(problem, seed=seed).target.fitness


def with_mealpy(name):
    return solve_with_mealpy(PEERS[name], sphere, [(-100, 100)] * DIMENSIONS, AGENTS, ITERATIONS)


def cold(name):
    sides = ("with_hyeto", "with_mealpy")
    return [command([sys.executable, __file__, side, name], **ONE_THREAD) for side in sides]


def row(name, ours, theirs):
    warm = call(lambda: with_hyeto(name), repeats=10).cpu_s
    peer = call(lambda: with_mealpy(name), repeats=2).cpu_s
    growth = call(lambda: with_hyeto(name, 10 * ITERATIONS), repeats=2).cpu_s / warm
    memory = f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}"
    best = f"{float(ours.output):.2g} / {float(theirs.output):.2g}"
    return [name, warm, peer, peer / warm, theirs.cpu_s / ours.cpu_s, memory, best, growth]


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(globals()[sys.argv[1]](sys.argv[2]))
    else:
        header = ["Optimizer", "hyeto, CPU s", "mealpy, CPU s", "Times faster", "Cold"]
        header += ["Peak MB, hyeto / mealpy", "Best value", "Time at 10 times the budget"]
        # The processes come first, because a child's peak memory starts from its parent's.
        processes = {name: cold(name) for name in PEERS}
        print_table(header, [row(name, *costs) for name, costs in processes.items()])
