import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import hyeto
from hyeto import InputError
from hyeto.cli import main

CHANCES = ["p_below", "p_normal", "p_above"]
MONTHS = pd.date_range("1970-01", "2009-12", freq="MS")
PLACES = pd.DataFrame({"station": list("abcd"), "lat": [0, 1, 2, 3.0], "lon": [1, 3, 0, 2.0]})


def world(seed=0, strength=0.5, lag=2):
    """Four gauges whose months follow an index `lag` months earlier, which has no memory."""
    rng = np.random.default_rng(seed)
    index = pd.Series(rng.normal(size=len(MONTHS)), MONTHS, name="x")
    depths = rng.gamma(8, 10, (len(MONTHS), 4))
    depths *= np.exp(strength * index.shift(lag).fillna(0).to_numpy())[:, None]
    return pd.DataFrame(depths, MONTHS, list("abcd")), index


def field(series, name, seed=1):
    noise = np.random.default_rng(seed).normal(size=(len(series), 4, 4))
    coords = {"time": series.index, "lat": np.arange(4.0), "lon": np.arange(4.0)}
    return xr.DataArray(series.to_numpy()[:, None, None] + noise, coords, name=name)


def model(index, seed=2):
    """Runs for each June, which know what drives it."""
    runs = field(10 + index.shift(2)[5::12], "precipitation", seed)
    return runs.assign_coords(S=runs["time"] - np.timedelta64(31, "D"))


@settings(max_examples=5)
@given(year=st.integers(1988, 2007))
def test_changing_later_data_changes_no_hindcast(year):
    def hindcast(cut):
        (rain, index), (other_rain, other_index) = world(), world(1)
        sea, runs = field(index, "sst"), model(index)
        if cut:
            rain[f"{year}-06" :] = 3 * other_rain[f"{year}-06" :]
            index[f"{year}-05" :] = other_index[f"{year}-05" :]
            sea.loc[f"{year}-05" :] *= -2
            runs.loc[f"{year + 1}" :] *= 5
        options = {"predictors": [index, sea], "guidance": runs, "stations": PLACES}
        table = hyeto.outlook(rain, "Jun", base="1976-1995", test_from=year - 2, **options).hindcast
        return table.filter(regex="^(?!observed)")

    before, after = hindcast(False), hindcast(True)
    seen = before["year"] <= year
    pd.testing.assert_frame_equal(before[seen], after[seen], rtol=1e-9)
    assert not np.allclose(before[~seen][CHANCES], after[~seen][CHANCES])


@pytest.mark.parametrize("kind", ["index", "sea", "model", "models"])
def test_each_kind_of_source_finds_a_signal(kind):
    rain, index = world()
    options = {
        "index": {"predictors": index},
        "sea": {"predictors": field(index, "sst")},
        "model": {"guidance": model(index).drop_vars("S")},
        "models": {"guidance": [model(index), model(index, 3)], "stations": PLACES},
    }[kind]
    assert hyeto.outlook(rain, "Jun", **options).skill["rpss"].min() > 0.2


def test_the_month_before_the_season_is_not_yet_published():
    rain, index = world(lag=1)
    assert hyeto.outlook(rain, "Jun", predictors=index).skill["rpss"].max() < 0.05
    assert hyeto.outlook(rain, "Jun", predictors=index, delay=0).skill["rpss"].min() > 0.2


def test_with_no_signal_the_chances_stay_near_a_third():
    rain, index = world(strength=0)
    result = hyeto.outlook(rain, ["MAM", "JJA", "SON"], predictors=[index, field(index, "sst")])
    assert result.skill["rpss"].mean() > -0.01
    assert (result.hindcast[CHANCES] - 1 / 3).abs().mean().max() < 0.015
    unskilled = result.outlook[result.skill["rpss"] <= 0]
    assert len(unskilled)
    np.testing.assert_allclose(unskilled[CHANCES], 1 / 3)
    assert "Better" not in "".join(result.verdicts)


def test_a_season_across_new_year_against_a_stated_base():
    rain = world()[0]["a"]
    totals = rain.rolling(3).sum().shift(-2)[11::12]
    limits = np.quantile(totals["1971":"2000"], [1 / 3, 2 / 3])
    result = hyeto.outlook(rain, "DJF", base=(1971, 2000), exceed=limits[1])
    row = result.outlook.iloc[0]
    assert (row["year"], row["base"], row["spi"]) == (2010, "1971-2000", pytest.approx(0, abs=1e-6))
    np.testing.assert_allclose(row[["lower_mm", "upper_mm"]].to_numpy(float), limits, rtol=0.01)
    assert row.filter(like="p_over").item() == pytest.approx(1 / 3, abs=0.01)
    np.testing.assert_allclose(result.hindcast["observed_mm"], totals["1985":"2008"])
    assert result.hindcast["base"].iloc[[0, -1]].tolist() == ["1970-1984", "1971-2000"]


def test_a_date_of_issue_sets_the_year_and_the_lead():
    rain, index = world(lag=4)
    result = hyeto.outlook(rain, "Jun", predictors=index, issued="2005-03")
    assert result.outlook[["year", "lead"]].iloc[0].tolist() == [2005, 3]
    assert (result.hindcast["issued"].dt.month == 3).all()
    assert result.skill["rpss"].mean() > 0.2


def test_predictors_that_end_early_give_the_outlook_of_that_lead():
    rain, index = world()
    index = index.rolling(6, min_periods=1).mean()
    rain = world(strength=0)[0].mul(np.exp(2 * index.shift(2).fillna(0)), axis=0)
    result = hyeto.outlook(rain, "Jun", predictors=index, issued="2005-03")
    assert not np.allclose(result.outlook[CHANCES], 1 / 3)
    early = hyeto.outlook(rain[:"2005-03"], "Jun", predictors=index[:"2005-02"])
    pd.testing.assert_frame_equal(early.outlook, result.outlook)
    assert "3 months before it starts" in early.notes[0]


def test_the_verdict_is_of_the_lead_that_the_outlook_was_made_at():
    rain, index = world()
    early = hyeto.outlook(rain[:"2005-03"], "Jun", predictors=index[:"2005-02"])
    assert early.skill["rpss"].min() > 0.2
    assert early.verdicts[0].startswith("Jun: No better than climatology 3 months ahead")
    blind = hyeto.outlook(rain[:"2004-08"], "Jun", predictors=index[:"2004-08"])
    np.testing.assert_allclose(blind.outlook[CHANCES], 1 / 3)
    assert blind.verdicts[0].startswith("Jun: This is climatology itself")


def test_a_year_long_season_does_not_learn_from_one_that_has_not_ended():
    hindcast = hyeto.outlook(world()[0]["a"], "Jan-Dec", issued="2005-10").hindcast
    assert (hindcast["base"].str[-4:].astype(int) == hindcast["year"] - 2).all()


def test_dry_seasons_and_short_records_are_masked():
    rain, index = world()
    rain.loc[rain.index.year % 2 == 0, "a"] = 0
    rain.loc[:"2005", "b"] = np.nan
    result = hyeto.outlook(rain, "Jun", predictors=index)
    assert result.outlook["masked"].tolist() == ["too dry", "too few years", "", ""]
    assert result.outlook["p_below"].isna().tolist() == [True, True, False, False]
    rainless = result.hindcast.query("station == 'a' and observed_mm == 0")
    assert rainless["observed_spi"].between(-0.8, -0.5).all()
    assert "too dry" in result.html()
    assert "too dry" in hyeto.outlook(rain["a"], "Jun").html()


def test_wet_days_are_counted_from_a_daily_record():
    days, rng = pd.date_range("1980", "2004-12-31"), np.random.default_rng(0)
    rain = pd.Series(rng.gamma(0.3, 15, len(days)), days)
    rain["2003-07-04"] = np.nan
    result = hyeto.outlook(rain, "JJA", wet=5)
    counts = (rain[rain.index.month.isin([6, 7, 8])] >= 5).groupby(lambda day: day.year).sum()
    observed = result.hindcast.set_index("year")["observed_wet_days"]
    assert 2003 not in observed
    assert (observed == counts[observed.index]).all()
    assert result.outlook["wet_days"].item() == pytest.approx(counts.median(), abs=2)


def test_guidance_that_is_the_rain_or_starts_too_late_is_left_out():
    rain, index = world()
    runs = model(index)
    copy = runs.copy(data=np.broadcast_to(rain["c"].to_numpy()[5::12, None, None], runs.shape))
    for guidance, why in (copy, "rain that fell"), (runs.assign_coords(S=runs["time"]), "no run"):
        result = hyeto.outlook(rain, "Jun", guidance=guidance)
        assert why in result.notes[0]
        assert (result.skill["rpss"] == 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"season": "JAN-XYZ"}, "Cannot read --season"),
        ({"base": "2020-1991"}, "Cannot use --base"),
        ({"base": "1931-1960"}, "another --base"),
        ({"issued": "1975-01"}, "needs 8 years"),
        ({"test_from": "2015"}, "earlier date"),
        ({"exceed": -1}, "--exceed"),
        ({"guidance": pd.DataFrame({"x": [1]})}, "CPT v10"),
        ({"guidance": "absent.tsv"}, "absent.tsv"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        hyeto.outlook(world()[0]["a"], **options)


def test_the_command_writes_tables_a_bulletin_and_cpt_files(tmp_path, capsys):
    rain, index = world()
    rain["a"].rename("rain_mm").to_csv(tmp_path / "<b>.csv", index_label="date")
    index.to_csv(tmp_path / "index.csv", index_label="date")
    options = ["--season", "Feb", "--predictors", tmp_path / "index.csv", "--out", tmp_path / "out"]
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, ["outlook", tmp_path / "<b>.csv", *options])))
    assert not stop.value.code
    assert "Feb: Better than climatology" in capsys.readouterr().out
    table = pd.read_csv(tmp_path / "out/outlook.csv")
    assert list(table)[:7] == ["station", "issued", "season", "year", *CHANCES]
    assert table[["issued", "year"]].iloc[0].tolist() == ["2010-01-01", 2010]
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;" in page
    assert str(tmp_path) not in page
    assert "2010-02\t" in (tmp_path / "out/cpt-Feb-chances.tsv").read_text()


@pytest.mark.parametrize(
    ("name", "season", "test_from", "least"),
    [
        ("sg_changi", "SON", 1997, 0.1),
        ("au_kuranda", "MJJ", 1971, 0.1),
        ("uk_oxford", ["DJF", "MAM", "JJA", "SON"], None, -0.02),
    ],
)
def test_skill_at_real_gauges(shared_data, name, season, test_from, least):
    source, indices = shared_data / f"benchmark/monthly/{name}.csv", shared_data / "indices"
    result = hyeto.outlook(source, season, test_from=test_from, predictors=indices / "indices.csv")
    assert result.skill["rpss"].mean() >= least


def test_cpt_stations_with_two_models(shared_data):
    models = sorted((shared_data / "outlook").glob("[CS]*PRCP*"))
    result = hyeto.outlook(shared_data / "outlook/GHCN.PRCP.tsv", guidance=models)
    assert result.outlook[["season", "year"]].iloc[0].tolist() == ["JJAS", 2023]
    assert result.skill["rpss"].mean() >= -0.02
    assert "The likeliest category" in result.html()
    with pytest.raises(InputError, match="holds JJAS"):
        hyeto.outlook(shared_data / "outlook/GHCN.PRCP.tsv", "OND")


def test_the_lead_counts_from_the_month_of_issue_without_predictors_too():
    row = hyeto.outlook(world()[0]["a"], "JAS").outlook.iloc[0]
    assert (row["issued"], row["year"], row["lead"]) == (pd.Timestamp("2009-12-01"), 2010, 7)


def test_a_networks_bulletin_has_a_table_that_sorts():
    blocks = hyeto.outlook(world()[0], "Jun").page().sections[0].blocks
    assert blocks[-1].sortable
