"""Seasonal outlooks: RPSS on stations and grids, against plain regressions, and their cost.

The peers are scored on the same years and the same tercile limits, with Student's t for their
errors. Changi and Kuranda were picked as the best of many pairs, and are not typical.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from baseline import lightgbm_baseline
from measure import DATA, ONE_THREAD, command, print_table
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hyeto
from hyeto.records.beyond.grids_reading import cpt_grids
from hyeto.records.beyond.seasons import Season

INDICES, MONTHLY, CPT = DATA / "indices/indices.csv", DATA / "benchmark/monthly", DATA / "outlook"
RAIN, MODEL = CPT / "CMAP_India_JJAS.tsv", CPT / "CanCM4i_India_JJAS.tsv"
SEASONS = [str(Season(month, 3)) for month in range(12)]


def stations():
    def row(name, source, season, **options):
        skill = hyeto.outlook(source, season, **options).skill
        return [name, int(skill["rpss"].count()), skill["rpss"].mean(), skill["rpss"].min()]

    indices, models = {"predictors": INDICES}, sorted(CPT.glob("[CS][aE][nA]S*PRCP*.tsv"))
    yield row("Changi, SON, from 1997", MONTHLY / "sg_changi.csv", "SON", test_from=1997, **indices)
    kuranda = MONTHLY / "au_kuranda.csv"
    yield row("Kuranda, MJJ, from 1971", kuranda, "MJJ", test_from=1971, **indices)
    for path in sorted(MONTHLY.iterdir()):
        yield row(f"{path.stem}, twelve seasons", path, SEASONS, **indices)
    yield row("New York, JJAS, two models", CPT / "GHCN.PRCP.tsv", "JJAS", guidance=models)
    yield row("New York, JJAS, indices", CPT / "GHCN.PRCP.tsv", "JJAS", **indices)


def five_mode_regression(hindcast):
    """Return each cell's RPSS when its total is regressed on the model's five leading modes."""
    (rain,), (model,) = cpt_grids(RAIN), cpt_grids(MODEL)
    totals, field = (
        pd.DataFrame(grid.values, grid.first.astype("M8[D]").astype("M8[Y]").astype(int) + 1970)
        for grid in (rain, model)
    )
    losses = []
    for year, rows in hindcast.groupby("year"):
        y = totals.loc[field.index[0] : year - 1].to_numpy()
        modes = make_pipeline(StandardScaler(), PCA(5, svd_solver="full")).fit(
            field.loc[: year - 1]
        )
        x = np.c_[np.ones(len(y) + 1), modes.transform(field.loc[:year])]
        weights, squares = np.linalg.lstsq(x[:-1], y)[:2]
        leverage, freedom = x[-1] @ np.linalg.solve(x[:-1].T @ x[:-1], x[-1]), len(y) - 6
        errors = stats.t(freedom, x[-1] @ weights, np.sqrt(squares / freedom * (1 + leverage)))
        limits = rows[["lower_mm", "upper_mm"]].to_numpy().T
        under = np.where(rows["masked"] == "", rows["observed_mm"].to_numpy() < limits, np.nan)
        chances = errors.cdf(limits), np.array([[1 / 3], [2 / 3]])
        losses.append([((each - under) ** 2).sum(axis=0) for each in chances])
    loss, usual = np.nansum(losses, axis=0)
    return 1 - loss[usual > 0] / usual[usual > 0]


def india():
    for test_from in (1995, 2001, 2011):
        result = hyeto.outlook(RAIN, guidance=MODEL, test_from=test_from)
        ours, peer = result.skill["rpss"], five_mode_regression(result.hindcast)
        yield [test_from, int(ours.count()), ours.mean(), float(peer.mean())]


def costs():
    baseline = lightgbm_baseline().cpu_s
    outlook = [Path(sys.executable).with_name("hyeto"), "outlook", RAIN, "--guidance", MODEL]
    for name, options in {"tables": ["--no-report"], "tables and report": []}.items():
        with tempfile.TemporaryDirectory() as out:
            cost = command([*outlook, "--out", out, *options], **ONE_THREAD)
        yield [f"India, 990 cells, {name}", cost.cpu_s, cost.cpu_s / baseline, cost.peak_mb]


if __name__ == "__main__":
    print_table(["Case", "Scored", "Mean RPSS", "Lowest"], list(stations()), ".3f")
    print_table(["India from", "Cells", "Mean RPSS", "Five-mode PCR"], list(india()), ".3f")
    print_table(["Whole command", "CPU s", "Of the LightGBM baseline", "Peak MB"], list(costs()))
