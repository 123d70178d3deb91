"""Changing the data after the issue date changes no forecast, for every registered method."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import weather

import hyeto
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.forecasting.catalog import MODELS

SPECS = [
    *MODELS,
    *(f"{name}{mode}+linear" for name in DECOMPOSITIONS for mode in ("", "(mode=sum)")),
]


def assert_blind_to_the_future(past, future, first_test, last_seen, **options):
    rewritten = pd.concat([past[: last_seen + 1], future[last_seen + 1 :]])
    issued = []
    for frame in (past, rewritten):
        result = hyeto.compare(frame, test_from=past["date"][first_test], jobs=1, **options)
        assert result.failures.empty
        assert not any("too short" in note for note in result.notes)
        issued.append(result.hindcast.drop(columns="observed_mm"))
    known = issued[0]["issued"] <= past["date"][last_seen]
    pd.testing.assert_frame_equal(issued[0][known], issued[1][known], check_exact=True)


def another_future(steps, step, seed):
    future = weather(steps, step, seed + 1, gaps=0.2)
    return future.assign(rain_mm=future["rain_mm"] * 1.7, pressure=future["pressure"] - 30)


@pytest.mark.parametrize("spec", SPECS)
@settings(max_examples=2)
@given(seed=st.integers(0, 1000), later=st.integers(0, 20))
def test_no_method_sees_the_future(spec, seed, later):
    past, future = weather(420, "month", seed, gaps=0.03), another_future(420, "month", seed)
    assert_blind_to_the_future(past, future, 380, 379 + later, model=spec, lead=2)


@pytest.mark.parametrize("lags", [None, "pacf"])
@settings(max_examples=4)
@given(seed=st.integers(0, 1000), later=st.integers(0, 60))
def test_daily_forecasts_do_not_see_the_future(lags, seed, later):
    past, future = weather(1100, "day", seed, gaps=0.05), another_future(1100, "day", seed)
    models = ["auto", "modwt+linear", "persistence"]
    assert_blind_to_the_future(past, future, 1000, 999 + later, model=models, lags=lags, lead=5)


def test_the_choice_among_many_variables_does_not_see_the_future():
    noise = np.random.default_rng(0).standard_normal((2, 1100, 25))
    past, future = (
        frame.join(pd.DataFrame(columns).add_prefix("wind_"))
        for frame, columns in zip(
            [weather(1100), another_future(1100, "day", 0)], noise, strict=True
        )
    )
    assert_blind_to_the_future(past, future, 900, 899, model="glm")


@pytest.mark.parametrize("spec", ["auto", "linear", "climatology"])
def test_a_hindcast_is_the_forecast_that_would_have_been_issued(spec):
    frame = weather(1200, gaps=0.02)
    issued = hyeto.forecast(frame, spec, issued=frame["date"][999]).forecast
    hindcast = hyeto.compare(frame, spec, test_from=frame["date"][1000]).hindcast
    pd.testing.assert_frame_equal(hindcast[issued.columns].head(3), issued, rtol=1e-4, atol=1e-4)
