import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import hyeto
from hyeto.distribution import QUANTILES


def network(days):
    """Two close gauges and a far one, whose days have a latent correlation of 0.6."""
    rng = np.random.default_rng(0)
    noise = rng.multivariate_normal(np.zeros(3), [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], days)
    rain = 6 * np.maximum(lfilter([0.8], [1, -0.6], noise, axis=0) - 0.2, 0) ** 1.5
    dates = pd.date_range("2000-01-01", periods=days, name="date")
    return pd.DataFrame(rain.round(2), dates, ["north", "south", "far"])


def forecast(days=2500, **options):
    return hyeto.forecast(network(days), "climatology", lead=7, exceed=20, **options)


@pytest.fixture(scope="module")
def result():
    return forecast(members=2000)


def test_the_members_have_the_forecasts_margins(result):
    assert list(result.members) == ["station", "date", "member", "rain_mm"]
    each = result.members.groupby(["station", "date"], sort=False)["rain_mm"]
    np.testing.assert_allclose(each.mean(), result.forecast["mean_mm"], rtol=0.02)
    wet = each.agg(lambda rain: (rain >= 1).mean())
    np.testing.assert_allclose(wet, result.forecast["p_wet"], atol=0.001)


@pytest.mark.parametrize("days", [2500, 500])
def test_the_members_hang_together_as_the_record_does(days):
    record = network(days)
    traces = forecast(days, members=2000).members.pivot(
        index="member", columns=["station", "date"], values="rain_mm"
    )
    north, south, far = (traces[name].to_numpy() for name in record)
    pairs = [(north[:, 0], north[:, 1]), (north[:, 3], south[:, 3]), (north[:, 3], far[:, 3])]
    seen = [record["north"].autocorr(), *record.corr()["north"][1:]]
    np.testing.assert_allclose([np.corrcoef(pair)[0, 1] for pair in pairs], seen, atol=0.15)


def test_the_totals_are_those_of_the_members(result):
    totals, ahead = (
        table.query("station == 'south'") for table in (result.totals, result.forecast)
    )
    sums = result.members.query("station == 'south'").groupby("member")["rain_mm"].sum()
    np.testing.assert_allclose(totals["mean_mm"], ahead["mean_mm"].cumsum())
    np.testing.assert_array_equal(totals[QUANTILES].iloc[0], ahead[QUANTILES].iloc[0])
    assert totals["q90"].iloc[-1] == pytest.approx(sums.quantile(0.9), rel=0.08)
    assert totals["p_over_20mm"].iloc[-1] == pytest.approx((sums > 20).mean(), abs=0.03)


def test_a_few_days_of_record_give_members_that_the_seed_decides(tmp_path):
    first, again, other = (forecast(12, members=30, seed=seed) for seed in (1, 1, 2))
    assert first.members["rain_mm"].ge(0).all()
    assert first.members.equals(again.members)
    assert not first.members.equals(other.members)
    assert {"members.csv", "totals.csv"} < {p.name for p in first.write(tmp_path, report=False)}
    assert "Totals" in [section.title for section in first.page().sections]


@pytest.mark.parametrize("members", [0, 10_001, 2.5])
def test_a_number_of_members_past_the_limit_is_refused(members):
    with pytest.raises(hyeto.InputError, match="1 to 10,000"):
        forecast(50, members=members)
