import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from synthetic import weather

import hyeto
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.decompose.wavelets import MODWT

MONTHLY = weather(300, "month", gaps=0.02)
TEST_FROM, LAST_KEPT = "2008-01", 240
SPECS = [
    *(f"{name}+linear" for name in DECOMPOSITIONS if name != "eemd"),
    "eemd(copies=4)+elm",
    "dwt+glm",
    "modwt(mode=sum)+elm",
    "hht(mode=sum)+linear",
]


def compared(frame, model, **options):
    result = hyeto.compare(frame, model, **{"test_from": TEST_FROM, "lead": 1} | options)
    assert result.failures.empty
    return result


@pytest.fixture(scope="module")
def before_and_after():
    later = MONTHLY.index > LAST_KEPT
    rewritten = MONTHLY.assign(rain_mm=MONTHLY["rain_mm"].mask(later, 3 * MONTHLY["tmax"].abs()))
    return compared(MONTHLY, SPECS), compared(rewritten, SPECS)


@pytest.mark.parametrize("spec", SPECS)
def test_a_hybrid_finds_a_real_signal_and_cannot_see_ahead(spec, before_and_after):
    before, after = (
        result.hindcast.set_index(["model", "issued"]).loc[spec].drop(columns="observed_mm")
        for result in before_and_after
    )
    last = MONTHLY["date"][LAST_KEPT]
    pd.testing.assert_frame_equal(after[:last], before[:last], check_exact=True)
    assert not after["point_mm"].equals(before["point_mm"])
    assert 0.03 < before_and_after[0].scores.set_index("model")["skill"][spec] < 0.5
    assert any(column.component for column in before_and_after[0].fitted(spec).columns)


def test_mode_sum_fits_each_component_from_its_own_lags():
    fits = compared(MONTHLY, "dwt(level=2,mode=sum)+linear").backtests[0].fits
    read = [{c.component for c in fit.columns if c.variable == "rain_mm"} for fit in fits]
    assert read == [{"d1"}, {"d2"}, {"a2"}]


def test_mode_sum_needs_a_point_model():
    with pytest.raises(hyeto.InputError, match="mode=sum adds point forecasts"):
        hyeto.compare(MONTHLY, "modwt(mode=sum)+glm")


def test_acf_and_pacf_choose_the_components_lags():
    echo = lfilter([1], [1, 0, 0, -0.75], np.random.default_rng(0).normal(0, 5, 600))
    frame = weather(600, "month")[["date"]].assign(rain_mm=(100 + echo).round(1))

    def lags(rule):
        fit = compared(frame, "dwt+linear", lags=rule, test_from=None).fitted()
        return {column.name.partition("[")[2] for column in fit.columns if column.component}

    # An echo after three steps shows in the ACF at 3, 6, 9..., and in the PACF at 3 alone.
    assert lags("acf") >= {"t-2]", "t-5]", "t-8]"}
    assert lags("pacf") & {"t]", "t-2]", "t-5]", "t-8]"} == {"t-2]"}


def test_a_level_too_deep_names_one_that_runs():
    with pytest.raises(hyeto.InputError, match="deepest that fits is level=3"):
        compared(MONTHLY, "modwt(level=4)+linear")
    assert compared(MONTHLY, "modwt(level=3)+linear").scores["skill"].notna().all()


def test_gaps_cost_no_forecasts_and_few_scores():
    daily = weather(1500, gaps=0.05)
    daily.loc[1300:1339, "rain_mm"] = np.nan
    result = compared(daily, ["modwt(level=4)+linear", "linear"], test_from=daily["date"][1100])
    hybrid = result.hindcast.query("model == 'modwt(level=4)+linear'")
    assert len(hybrid) == 401 and np.isfinite(hybrid[["point_mm", "q50"]]).all(axis=None)
    assert set(result.scores["n"]) == {daily["rain_mm"][1100:].count()}
    assert result.scores["skill"][0] > result.scores["skill"][1] - 0.03


def test_components_are_computed_once_per_run(monkeypatch):
    calls, causal = [], MODWT.causal
    monkeypatch.setattr(MODWT, "causal", lambda self, x: calls.append(self) or causal(self, x))
    monkeypatch.delattr(MODWT.__base__, "_rebuild")  # The whole-series form is never needed.
    models = ["modwt+linear", "modwt+elm", "modwt(level=3)+glm", "modwt(level=2)+linear"]
    assert len(compared(MONTHLY, models, lead=3, jobs=2).importance)
    assert calls == [MODWT(), MODWT(level=2)]
