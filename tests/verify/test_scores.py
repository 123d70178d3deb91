import HydroErr
import numpy as np
import pandas as pd
import pytest
import scores
import xarray as xr
from scipy.signal import lfilter
from sklearn.metrics import mean_pinball_loss, roc_auc_score

from hyeto.distribution import LEVELS
from hyeto.verify.point import point_scores
from hyeto.verify.probabilistic import auc, brier, coverage, pinball
from hyeto.verify.scores import beats_climatology
from hyeto.verify.significance import bootstrap_skill, diebold_mariano

RNG = np.random.default_rng(1)
OBSERVED = RNG.gamma(0.8, 6, 400) + 0.1
FORECAST = 0.6 * OBSERVED + RNG.gamma(2, 1.5, 400)
AS_XARRAY = xr.DataArray(FORECAST), xr.DataArray(OBSERVED)


@pytest.mark.parametrize(
    ("name", "oracle"),
    {
        "nse": HydroErr.nse,
        "kge": HydroErr.kge_2009,
        "rmse": HydroErr.rmse,
        "mae": HydroErr.mae,
        "mse": HydroErr.mse,
        "mbe": HydroErr.me,
        "r": HydroErr.pearson_r,
        "r2": HydroErr.r_squared,
        "wi": HydroErr.d,
        "mape": HydroErr.mape,
        "smape": HydroErr.smape2,
        "dr": HydroErr.dr,
        "nrmse": lambda p, o: 100 * HydroErr.nrmse_mean(p, o),
        "rae": lambda p, o: 1 - HydroErr.lm_index(p, o),
        "pbias": lambda p, o: -float(scores.continuous.pbias(*AS_XARRAY)),
        "crmse": lambda p, o: np.sqrt(p.var() + o.var() - 2 * np.cov(p, o, ddof=0)[0, 1]),
        "u95": lambda p, o: 1.96 * np.sqrt(np.var(p - o) + HydroErr.mse(p, o)),
    }.items(),
)
def test_point_metrics_agree_with_other_libraries(name, oracle):
    assert point_scores(FORECAST, OBSERVED)[name] == pytest.approx(oracle(FORECAST, OBSERVED))


def test_the_refined_agreement_of_a_poor_forecast():
    assert point_scores(9 * FORECAST, OBSERVED)["dr"] == pytest.approx(
        HydroErr.dr(9 * FORECAST, OBSERVED)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [0, 5])
def test_a_zero_denominator_gives_nan_quietly(steps):
    metrics = point_scores(np.zeros(steps), np.zeros(steps))
    assert np.isnan([metrics[name] for name in ("nse", "kge", "r", "pbias", "mape", "dr")]).all()


def test_probabilistic_scores_agree_with_other_libraries():
    quantiles = FORECAST[:, None] * LEVELS * 2
    theirs = [
        mean_pinball_loss(OBSERVED, q, alpha=a) for q, a in zip(quantiles.T, LEVELS, strict=True)
    ]
    assert pinball(quantiles, OBSERVED).mean() == pytest.approx(np.mean(theirs))
    chance, wet = (FORECAST / (FORECAST + 5)).round(1), OBSERVED >= 3
    assert auc(chance, wet) == pytest.approx(roc_auc_score(wet, chance))
    theirs = scores.probability.brier_score(xr.DataArray(chance), xr.DataArray(1.0 * wet))
    assert brier(chance, wet) == pytest.approx(float(theirs))
    assert coverage(np.zeros(4), np.full(4, 2), np.array([0, 1, 2, 3])) == 0.75


def test_diebold_mariano_agrees_with_scores():
    difference = lfilter([1], [1, -0.4], RNG.standard_normal(200)) + 0.15
    series = xr.DataArray(
        [difference], dims=["lead", "time"], coords={"lead": [1], "h": ("lead", [4])}
    )
    theirs = scores.stats.statistical_tests.diebold_mariano(
        series, "lead", "h", method="HLN", statistic_distribution="t"
    )
    statistic, p_value = diebold_mariano(difference, 4)
    assert statistic == pytest.approx(theirs["dm_test_stat"].item())
    assert p_value == pytest.approx(2 * (1 - theirs["confidence_gt_0"].item()))


def test_the_bootstrap_interval_covers_the_truth_though_errors_come_in_spells():
    rng, hits = np.random.default_rng(2), 0
    for seed in range(200):
        loss, reference = np.array([[9], [10]]) + lfilter(
            [1], [1, -0.7], rng.standard_normal((2, 2000))
        )
        low, high = bootstrap_skill(loss, reference, 30, seed)
        hits += low < 0.1 < high
    assert 0.88 < hits / 200 < 0.99


@pytest.mark.parametrize(
    ("lows", "expected"),
    [
        ([0.01, 0.001, -0.01, 0.001], [True, True, False, False]),
        ([-0.01, 0.001, 0.001, 0.001], [False] * 4),
        # With four leads, Bonferroni's z is 2.50, so a margin of 0.02 widens to 0.0255.
        ([-0.01, 0.005, -0.01, 0.006], [False, False, False, True]),
    ],
)
def test_a_lead_that_stands_alone_needs_a_wider_margin(lows, expected):
    table = pd.DataFrame({"lead": [1, 2, 3, 4], "skill_low": lows, "skill": np.add(lows, 0.02)})
    two = pd.concat([table.assign(station=x, model="auto") for x in "ab"], ignore_index=True)
    assert beats_climatology(two[::-1]).tolist() == 2 * expected[::-1]
