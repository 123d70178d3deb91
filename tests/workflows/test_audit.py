import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from synthetic import weather

import hyeto
from hyeto.cli import main
from hyeto.features.history import History
from hyeto.forecasting.models import Model
from hyeto.forecasting.protocols import Trial, shuffled
from hyeto.forecasting.recipe import Recipe, Request
from hyeto.report.leakage import shares

PROTOCOLS = [
    "causal",
    "whole-series",
    "whole-series-run-causally",
    "whole-series-on-noise",
    "climatology",
]
DAILY = weather(1500, gaps=0.01)
MONTHLY = weather(400, "month")


@pytest.fixture(scope="module")
def result():
    return hyeto.audit(DAILY, "modwt+linear", lead=2, seed=3)


def rows(result, protocol):
    own = result.audit[result.audit["protocol"] == protocol]
    return own.drop(columns="protocol").reset_index(drop=True)


def test_the_honest_rows_are_those_of_compare(result):
    compared = hyeto.compare(DAILY, "modwt+linear", lead=2, seed=3).scores
    honest = pd.concat([rows(result, "causal"), rows(result, "climatology")], ignore_index=True)
    pd.testing.assert_frame_equal(honest, compared, check_exact=True)


def test_every_protocol_scores_the_same_steps(result):
    assert result.audit["protocol"].tolist() == np.repeat(PROTOCOLS, 2).tolist()
    assert (result.audit.groupby("lead")["n"].nunique() == 1).all()


def test_the_leak_survives_shuffling_and_not_service(result):
    nse = result.leakage.iloc[0]
    assert nse["whole-series"] > 0.85 and nse["whole-series-on-noise"] > 0.85
    assert nse["whole-series-run-causally"] < nse["causal"] < 0.6
    assert f"{nse['share']:.0%} of the apparent gain over climatology is leakage" in result.verdict


def test_the_share_is_of_the_gain_over_climatology():
    scores = [(0.3, 0.9, 0.1), (0.0, 0.9, 0.1), (0.3, 0.2, 0.1), (0.3, np.nan, 0.1)]
    table = pd.DataFrame(scores, columns=["causal", "whole-series", "climatology"])
    table = table.assign(station="a", lead=[1, 2, 3, 4])
    audit = table.melt(["station", "lead"], var_name="protocol", value_name="nse")
    np.testing.assert_allclose(shares(audit)["share"], [0.75, 1, 0, np.nan])


@pytest.mark.parametrize("spec", ["dwt+linear", "modwt(mode=sum)+linear", "hht+linear", "wpt+glm"])
def test_other_hybrids_leak_too(spec):
    nse = hyeto.audit(MONTHLY[["date", "rain_mm"]], spec, lead=1).leakage.iloc[0]
    assert nse["whole-series"] > nse["causal"] + 0.05
    assert nse["whole-series-on-noise"] > 0.05


@pytest.mark.parametrize("spec", ["modwt+linear", "dwt(wavelet=db4)+linear"])
def test_in_service_the_leaky_model_cannot_see_ahead(spec):
    changed = MONTHLY.assign(rain_mm=MONTHLY["rain_mm"].mask(MONTHLY.index // 5 == 68, 500.0))

    def points(frame, protocol):
        model, history = Model(spec, Recipe(model=spec)), History(hyeto.read(frame))
        hindcast, _ = Trial(model, history, Request(lead=1), 250).verify(protocol)
        assert hindcast["observed_mm"].notna().all() and set(hindcast["protocol"]) == {protocol}
        return hindcast.loc[hindcast["issued"] < MONTHLY["date"][340], "point_mm"]

    served, leaky = "whole-series-run-causally", "whole-series"
    np.testing.assert_allclose(points(changed, served), points(MONTHLY, served), atol=1e-6)
    assert np.abs(points(changed, leaky) - points(MONTHLY, leaky)).max() > 10


def test_shuffling_keeps_the_values_and_the_gaps():
    record = hyeto.read(DAILY)
    noise = shuffled(record, 0).values()
    np.testing.assert_array_equal(record.values(), DAILY["rain_mm"])
    np.testing.assert_array_equal(np.sort(noise), np.sort(record.values()))
    np.testing.assert_array_equal(np.isnan(noise), np.isnan(record.values()))
    assert abs(pd.Series(noise).corr(DAILY["rain_mm"])) < 0.1


@pytest.mark.parametrize("model", ["linear", Ridge()], ids=str)
def test_a_model_without_a_decomposition_has_nothing_to_leak(model):
    result = hyeto.audit(MONTHLY, model, lead=1)
    for protocol in "whole-series", "whole-series-run-causally":
        pd.testing.assert_frame_equal(rows(result, protocol), rows(result, "causal"))
    assert rows(result, "whole-series-on-noise")["nse"][0] < 0.05
    assert result.verdict.startswith("None of this score is leakage")


def test_a_record_too_short_for_a_model_says_so():
    result = hyeto.audit(DAILY[:500], "modwt+linear", lead=1)
    assert "no model was fitted" in result.verdict and "too short" in result.html()


def test_a_station_that_fails_leaves_the_others():
    late = MONTHLY.assign(station="late")[350:]
    network = pd.concat([MONTHLY.assign(station="<b>"), late])
    result = hyeto.audit(network, "dwt+linear", lead=1)
    assert result.audit["station"].tolist() == ["<b>"] * 5
    assert result.failures["station"].tolist() == ["late"]
    assert "&lt;b&gt;" in result.html()


def test_the_command_writes_scores_and_no_forecast(tmp_path, capsys):
    MONTHLY.to_csv(tmp_path / "gauge.csv", index=False)
    options = ["--model", "modwt+linear", "--test-from", "2015-01", "--out", str(tmp_path / "out")]
    with pytest.raises(SystemExit) as stop:
        main(["audit", str(tmp_path / "gauge.csv"), *options])
    assert stop.value.code == 0 and "whole-series (leaky)" in capsys.readouterr().out
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"audit.csv", "report.html"}
    assert pd.read_csv(tmp_path / "out" / "audit.csv")["n"].tolist() == [100, 99, 98] * 5
    assert "climatology is leakage" in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("model", "message"),
    [(None, "one model"), (["linear", "glm"], "one model"), ("modwt(level=6)+linear", "deepest")],
)
def test_what_cannot_be_audited_is_refused(model, message):
    with pytest.raises(hyeto.InputError, match=message):
        hyeto.audit(MONTHLY, model)
