import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve
from synthetic import weather

import hyeto

FRAME = weather(400).set_index("date")
RAIN = FRAME["rain_mm"]


def audited(function, data=RAIN):
    return hyeto.audit(data, function).outputs.set_index("output")


def test_the_reach_of_common_features():
    def features(x):
        return {
            "lag": x.shift(2),
            "trailing": x.rolling(7).mean(),
            "expanding": (x - x.expanding().mean()) / x.expanding().std(),
            "carried": x.ffill(),
            "by_fft": fftconvolve(x.fillna(0), np.ones(5))[: len(x)],
            "month": x.index.month_name(),
            "lead": x.shift(-3),
            "centred": x.rolling(7, center=True).mean(),
            "median": x.rolling(9, center=True).median(),
            "gradient": np.gradient(x),
            "label": pd.cut(x.shift(-2), [-1, 1, np.inf], labels=["dry", "wet"]),
            "warm_up": x.fillna(0).rolling(20).mean().bfill(),
            "monthly": x.groupby(x.index.to_period("M")).transform("sum"),
        }

    found = audited(features)
    assert found["steps_ahead"].tolist() == [0, 0, 0, 0, 0, 0, 3, 3, 4, 1, 2, 19, 30]
    assert found["finding"][:6].eq("causal").all()
    assert not found[["whole_series", "only_at_gaps", "random"]].any(axis=None)


@settings(max_examples=6)
@given(ahead=st.integers(0, 40), seed=st.integers(0, 99), wet=st.sampled_from([0, 0.02, 1]))
def test_dry_spells_do_not_hide_a_dependence(ahead, seed, wet):
    rng = np.random.default_rng(seed)
    rain = rng.exponential(5, 120) * (rng.random(120) < wet)
    found = audited(lambda x: x * np.append(x[ahead:], np.zeros(ahead)), rain)
    assert found["steps_ahead"].tolist() == [ahead]


def test_statistics_of_the_whole_series():
    def features(x):
        usual = x.groupby(x.index.dayofweek).transform("mean")
        return (x - x.mean()) / x.std(), x / x.max(), x - x.min(), x.rank(), x - usual

    assert audited(features)["finding"].tolist() == ["reads the whole series"] * 5


def test_filling_reads_as_far_as_the_longest_gap():
    def fills(x):
        return {"back": x.bfill(), "line": x.interpolate(), "short": x.bfill(limit=2)}

    found = audited(fills, RAIN.mask(RAIN.index.isin(RAIN.index[100:112])))
    assert found["steps_ahead"].tolist() == [12, 12, 2] and found["only_at_gaps"].all()
    assert audited(fills)["only_at_gaps"].all()


@pytest.mark.parametrize(
    ("function", "data", "expected"),
    [
        (lambda x: x.shift(-1), RAIN, {"rain_mm": 1}),
        (lambda x: x.shift(-1).reset_index(drop=True), RAIN, {"rain_mm": 1}),
        (lambda x: x.resample("2D").sum(), RAIN, {"rain_mm": 1}),
        (lambda x: pd.DataFrame({"a": x, "b": x.shift(-2)}).dropna(), RAIN, {"a": 0, "b": 2}),
        (lambda x: np.array([x, np.gradient(x)]), list(RAIN), {"output[0]": 0, "output[1]": 1}),
        (lambda x: np.c_[np.gradient(x), x], RAIN.to_numpy(), {"output[0]": 1, "output[1]": 0}),
        (lambda x: list(np.cumsum(x, out=x)), RAIN.to_numpy(), {"output": 0}),
        (lambda t: {"p": t["pressure"].diff(-2)}, FRAME.reset_index(), {"p": 2}),
        (lambda x: x.astype(int).shift(-1), RAIN, {"rain_mm": 1}),
    ],
)
def test_whatever_shape_goes_in_and_comes_out(function, data, expected):
    assert audited(function, data)["steps_ahead"].to_dict() == expected


def test_randomness_is_not_taken_for_look_ahead():
    unseeded = np.random.default_rng(1)

    def features(x):
        return {
            "global": x + np.random.rand(len(x)) + random.random(),  # noqa: NPY002
            "own": x + unseeded.normal(size=len(x)),
            "own_ahead": x.rolling(7, center=True).mean() + unseeded.normal(size=len(x)),
        }

    state = random.getstate()
    found = audited(features)
    assert found["steps_ahead"].tolist() == [0, 0, 3]
    assert found["random"].tolist() == [False, True, True]
    assert random.getstate() == state


def test_a_dependence_on_length_is_told_apart():
    found = audited(lambda x: np.linspace(0, 1, len(x))).iloc[0]
    assert found["changes_with_length"] and not found["looks_ahead"]


def test_hyetos_own_components_pass():
    result = hyeto.audit(RAIN[:150], lambda x: hyeto.components(x, "modwt"))
    assert len(result.outputs) == 4 and result.leaky == []


def test_a_function_alone_is_tried_on_the_example(tmp_path):
    def tomorrow(x):
        return x.shift(-1).rename("<b>")

    result = hyeto.audit(tomorrow)
    assert result.leaky == ["<b>"] and "up to 1 step ahead" in repr(result)
    assert [path.name for path in result.write(tmp_path)] == ["lookahead.csv", "report.html"]
    assert "&lt;b&gt;" in result.html()


@pytest.mark.parametrize(
    ("function", "data", "message"),
    [
        (np.mean, RAIN, "a value for each step"),
        (np.diff, RAIN, r"shape \(399,\) for 400"),
        (lambda x: x["rain"], RAIN, "raised KeyError"),
        (lambda x: {}, RAIN, "no outputs"),
        (abs, RAIN[:5], "at least 20"),
        (abs, RAIN[::-1], "time order"),
        (abs, RAIN * np.nan, "no numbers"),
    ],
)
def test_what_cannot_be_audited_is_refused(function, data, message):
    with pytest.raises(hyeto.InputError, match=message):
        hyeto.audit(data, function)
