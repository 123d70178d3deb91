import numpy as np
import pandas as pd
import pytest

import hyeto

RNG = np.random.default_rng(0)
RAIN = (RNG.gamma(0.8, 5, 400) * (RNG.random(400) < 0.5)).round(1)


def read(**columns):
    columns = {name: np.resize(cells, 400) for name, cells in columns.items()}
    return hyeto.read(pd.DataFrame({"rain": RAIN} | columns, pd.date_range("2020", periods=400)))


@pytest.mark.parametrize(
    "cells",
    [
        ["N", "E", "S", "SW", "NA"],
        ["north", "East", "SOUTH", "South-West", ""],
        ["N", "E", "S", "SO", ""],
        ["N", "O", "Z", "ZW", ""],
        [360, 90, 180, 225, np.nan],
    ],
)
def test_a_wind_direction_becomes_two_predictors(cells):
    record = read(WindDir9am=cells)
    assert record.predictors == ["WindDir9am_east", "WindDir9am_north"]
    east, north = (record.values(name)[:5] for name in record.predictors)
    np.testing.assert_allclose(east, [0, 1, 0, -(0.5**0.5), np.nan], atol=1e-6)
    np.testing.assert_allclose(north, [1, 0, -1, -(0.5**0.5), np.nan], atol=1e-6)
    assert hyeto.read(record.to_frame()).predictors == record.predictors


def test_weather_in_words_becomes_indicators():
    record = read(weather=["Sun", "fog", "sun", ""])
    assert record.predictors == ["weather is fog", "weather is sun"]
    np.testing.assert_array_equal(record.values("weather is sun")[:4], [1, 0, 1, np.nan])


def test_names_flags_and_give_aways_stay_out():
    later = np.roll(RAIN, -1)
    record = read(
        observer=["Ana", "Ben", "Cy"],
        mark=["E", "S", "W", "ok"],
        RainTomorrow=np.where(later > 1, "Yes", "No"),
        sky=np.select([later > 5, later > 0], ["storm", "drizzle"], "dry"),
    )
    assert record.predictors == []
