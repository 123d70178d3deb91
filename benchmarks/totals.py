"""How often the 80% range of a 7-day total holds the rain that fell, on the test years.

The model and the copula learn from the years before each daily case's `test_from`. In a dry
season the range is often 0 to 0 mm and holds every dry week, so "ends included" must pass 80%.
"Ties shared" spreads a dry week evenly over the forecast's chance of a dry week, and counts the
part that lies between its 10% and 90% levels: a calibrated forecast scores 80% in any climate.
"""

import argparse

import numpy as np
import pandas as pd
from measure import DATA, print_table

import hyeto
from hyeto.core.parallel import using
from hyeto.distribution import Distribution
from hyeto.distribution.copula import Copula
from hyeto.features.history import History
from hyeto.forecasting.backtest import Backtest
from hyeto.forecasting.members import Traces
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Recipe, Request

DAYS, DRAWS, STRIDE = 7, 500, 3


def coverage(sums: np.ndarray, observed: np.ndarray) -> tuple[float, float]:
    """Return the share inside the range with ties shared, and with its ends included."""
    below, upto = (sums < observed[:, None]).mean(axis=1), (sums <= observed[:, None]).mean(axis=1)
    overlap = np.clip(upto, 0.1, 0.9) - np.clip(below, 0.1, 0.9)
    inside = (upto > 0.1) & (upto <= 0.9)
    shared = np.where(upto > below, overlap / np.maximum(upto - below, 1e-12), inside)
    low, high = np.quantile(sums, [0.1, 0.9], axis=1)
    return shared.mean(), np.mean((low <= observed) & (observed <= high))


def score(file: str, test_from: str) -> list[float]:
    record, request = hyeto.read(DATA / "benchmark" / file), Request(lead=DAYS)
    first, [station] = record.step_at(pd.Timestamp(test_from)), record.stations
    training, history = record.between(0, first), History(record)
    backtest = Backtest.fit(Model("auto", Recipe()), History(training), request, first - 1)
    margins, held_out = {station: backtest.distributions()}, {station: backtest.verify()[0]}
    traces = Traces.learn(margins, held_out, training, request)

    origins = np.arange(first - 1, len(record) - DAYS, STRIDE)
    observed = history.observed(origins + 1, DAYS)
    origins, observed = origins[~np.isnan(observed)], observed[~np.isnan(observed)]
    by_lead = [each.distribution for each in backtest.stages[-1].predict(history, origins)]
    ahead = Distribution.concatenate(by_lead)
    row = []
    for each in traces, Traces(margins, Copula([np.eye(DAYS)], np.eye(1))):
        sums = [
            each.sums(0, ahead[at :: len(origins)], DRAWS, at)[-1] for at in range(len(origins))
        ]
        row += coverage(np.array(sums), observed)
    return [100 * share for share in (*row[:3], np.mean(observed == 0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", default="daily", help="a pattern, such as heathrow")
    cases = pd.read_csv(DATA / "benchmark" / "cases.csv")
    files = cases["file"]
    cases = cases[files.str.startswith("daily") & files.str.contains(parser.parse_args().case)]
    with using(1):
        rows = [[case.file[6:-4], *score(case.file, case.test_from)] for case in cases.itertuples()]
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    header = ["ties shared (%)", "ends included (%)", "independent days (%)", "dry weeks (%)"]
    print_table(["case", *header], rows, ".1f")


if __name__ == "__main__":
    main()
