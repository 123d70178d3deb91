import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import hyeto
from hyeto import InputError
from hyeto.records.beyond.cpt import read_cpt
from hyeto.records.beyond.cpt_rain import seasonal_record
from hyeto.records.beyond.cpt_writing import chances_text, totals_text
from hyeto.records.beyond.grids import join_pieces
from hyeto.records.beyond.grids_reading import cpt_grids, open_grids
from hyeto.records.beyond.seasons import Season
from hyeto.records.options import ReadOptions

TOP = "xmlns:cpt=http://iri.columbia.edu/CPT/v10/\ncpt:nfields=1\n"
# Spaces for tabs, south to north, and later blocks that give only the tags that change.
GRID = """cpt:field=prcp, cpt:T=1979-12/1980-02, cpt:M=1, cpt:nrow=2, cpt:ncol=2, \
cpt:row=Y, cpt:col=X, cpt:units=mm/day, cpt:missing=-9
      -1.5  2.5
-10.0  1  2
 10.0  3 -9
cpt:M=2
      -1.5  2.5
-10.0  3  2
 10.0  3 -9
cpt:T=1980-12/1981-02, cpt:M=1
      -1.5  2.5
-10.0  1  1
 10.0  1  1
"""
STATIONS = """cpt:field=prcp, cpt:nrow=3, cpt:ncol=2, cpt:row=T, cpt:col=station, \
cpt:units=cm, cpt:missing=-1
  A B
cpt:Y -1 2
cpt:X 30 31
2000-01 1 2
2000-02 -1 4
2000-03 5 6
"""


def parsed(text):
    return read_cpt((TOP + text).encode(), "x.tsv", "x")


def dates(days):
    return days.astype("M8[D]").astype(str).tolist()


def test_a_grid_keeps_its_tags_and_averages_its_members():
    (grid,) = parsed(GRID)
    np.testing.assert_array_equal(grid.values[0], [2, 2, 3, np.nan])
    assert grid.places() == ["10S_1.5W", "10S_2.5E", "10N_1.5W", "10N_2.5E"]
    record, seasons = seasonal_record([grid], ReadOptions())
    assert seasons == {Season.parse("DJF")}
    assert record.data["rain_mm"].data[[0, -1], 0].tolist() == [2 * 91, 90]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2012", "2012-01-01", "2012-12-31"),
        ("2012-02", "2012-02-01", "2012-02-29"),
        ("2012-04/06", "2012-04-01", "2012-06-30"),
        ("2012-11/01", "2012-11-01", "2013-01-31"),
        ("2012-05-06/12", "2012-05-06", "2012-05-12"),
        ("2012-04-30/05-12", "2012-04-30", "2012-05-12"),
        ("2012-6-1/2012-9-30", "2012-06-01", "2012-09-30"),
        ("2012-05-10T09:00", "2012-05-10", "2012-05-10"),
    ],
)
def test_the_forms_of_a_time(text, first, last):
    (grid,) = parsed(f"cpt:nrow=1, cpt:ncol=1, cpt:row=T, cpt:col=index\nNINO\n{text} 1")
    assert (dates(grid.first), dates(grid.last)) == ([first], [last])


def test_months_and_indices_serve_every_command(tmp_path):
    (tmp_path / "rain.tsv").write_text(TOP + STATIONS)
    index = STATIONS.replace("station", "index").replace("cpt:Y -1 2\ncpt:X 30 31\n", "")
    (tmp_path / "index.tsv").write_text(TOP + index)
    record = hyeto.read(tmp_path / "rain.tsv", predictors=tmp_path / "index.tsv")
    np.testing.assert_array_equal(record.data["rain_mm"].data, [[10, 20], [np.nan, 40], [50, 60]])
    np.testing.assert_array_equal(record.data["B"].data[:, 0], [np.nan, 2, 4])
    assert record.data["latitude"].data.tolist() == [-1, 2]
    (tmp_path / "seasons.tsv").write_text(TOP + GRID)
    with pytest.raises(InputError, match="hyeto outlook"):
        hyeto.read(tmp_path / "seasons.tsv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2000-03 5 6\n", "", "line 4: cpt:nrow is 3, but 2 rows"),
        ("5 6", "5", "line 9: there are 1 values"),
        ("5 6", "5 wet", "line 9: .*wet"),
        ("2000-03", "2000-13", "line 9: '2000-13' is not a time"),
        ("cpt:ncol=2, ", "", "lack cpt:nrow or cpt:ncol"),
        ("5 6", "5 -6", "negative"),
    ],
)
def test_a_damaged_file_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        seasonal_record(parsed(STATIONS.replace(old, new)), ReadOptions())


@given(st.sampled_from([GRID, STATIONS]), st.builds(Season, st.integers(0, 11), st.integers(1, 12)))
def test_what_is_written_reads_back(text, season):
    record = seasonal_record(parsed(text), ReadOptions())[0]
    chances = np.random.default_rng(0).dirichlet([2, 2, 2], len(record.stations))
    chances[0] = np.nan
    grids = read_cpt(chances_text(record, season, 2020, chances).encode(), "", "")
    for grid, chance in zip(grids, chances.T, strict=True):
        back = pd.Series(grid.values[0], grid.places())[record.stations]
        np.testing.assert_allclose(back, 100 * chance, rtol=1e-6)
    (totals,) = read_cpt(totals_text(record, season, 2020, chances[:, 0]).encode(), "", "")
    assert totals.seasons == {season}


def test_the_real_files(shared_data):
    folder = shared_data / "outlook"
    june = seasonal_record(cpt_grids(folder / "GHCN_Jun_cptv10.tsv"), ReadOptions())[0]
    assert june.data["rain_mm"].data[-1, 0] == pytest.approx(2.27 * 25.4)
    assert june.data["name"].data[0] == "ALBANY WSFOAP"
    india = seasonal_record(cpt_grids(folder / "CMAP_India_JJAS.tsv"), ReadOptions())[0]
    assert india.data["rain_mm"].data[0, 0] == 21.0537
    assert "taken as totals" in india.notes[0]
    models = join_pieces([g for x in sorted(folder.glob("[CS]*PRCP*")) for g in cpt_grids(x)])
    assert [dates(model.started)[-2:] for model in models] == [["1995-05-01", "2023-05-01"]] * 2


def maps(dims, **coords):
    shape = [len(np.atleast_1d(coords[dim][1])) for dim in dims]
    values = np.arange(np.prod(shape) * 4.0).reshape(*shape, 2, 2)
    return xr.Dataset(
        {"sst": ((*dims, "Y", "X"), values)}, {"Y": [0, 1.0], "X": [5, 6.0], **coords}
    )


SINCE = {"units": "days since 2000-01-01"}


@pytest.mark.parametrize(
    ("data", "first", "last", "value"),
    [
        (
            maps(
                ["S", "L", "M"],
                S=("S", [484.0], {"units": "months since 1960-01-01", "calendar": "360"}),
                L=("L", [1.5], {"units": "months"}),
                M=("M", [1, 2]),
            ),
            "2000-06-01",
            "2000-06-30",
            2,
        ),
        (
            maps(
                ["time", "forecastMonth"],
                time=("time", [121], SINCE),
                forecastMonth=("forecastMonth", [2]),
            ),
            "2000-06-01",
            "2000-06-30",
            0,
        ),
        (
            maps(
                ["time"],
                time=("time", [200], SINCE | {"bounds": "edges"}),
                edges=(("time", "side"), [[152, 274]]),
                S=("time", [121], SINCE),
            ),
            "2000-06-01",
            "2000-09-30",
            0,
        ),
        (
            maps(
                ["T"],
                T=("T", [200], SINCE),
                Ti=("T", [152], SINCE),
                Tf=("T", [274], SINCE),
                S=("T", [121], SINCE),
            ),
            "2000-06-01",
            "2000-09-30",
            0,
        ),
    ],
)
def test_the_layouts_of_seasonal_models_in_netcdf(data, first, last, value, tmp_path):
    data.to_netcdf(tmp_path / "model.nc")
    (grid,) = open_grids(tmp_path / "model.nc")
    assert [*dates(grid.started), *dates(grid.first), *dates(grid.last)] == [
        "2000-05-01",
        first,
        last,
    ]
    assert grid.values[0, 0] == value
    assert grid.positions[1].tolist() == [0, 6]


def test_days_in_a_models_calendar_become_months():
    data = maps(["time"], time=("time", np.arange(60), SINCE | {"calendar": "360_day"}))
    (grid,) = open_grids(data)
    assert dates(grid.last) == ["2000-01-31", "2000-02-29"]
    assert grid.values[0, 0] == 58
    with pytest.raises(InputError, match="also runs along 'depth'"):
        open_grids(data.expand_dims(depth=2))
