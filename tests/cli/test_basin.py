import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio.raw
import pyproj
import pytest
import shapely
import xarray as xr

import hyeto
from hyeto.report.charts import maps
from hyeto.report.html import render
from hyeto.report.page import Page, Section, Table

BOX = shapely.box(10, -0.5, 11, 0.5)
PLACES = pd.DataFrame({"station": ["A", "B", "C"], "lat": 0.0, "lon": [10.1, 10.3, 10.9]})


def gauges(steps=400):
    rng = np.random.default_rng(0)
    rain = (rng.gamma(0.8, 5, (steps, 3)) * (rng.random((steps, 1)) < 0.5)).round(1)
    return pd.DataFrame(rain, pd.date_range("2020", periods=steps, name="date"), list("ABC"))


@pytest.fixture
def files(run):
    gauges().to_csv("rain.csv")
    PLACES.to_csv("stations.csv", index=False)
    Path("valley.geojson").write_text(shapely.to_geojson(BOX))
    return "rain.csv", "--stations", "stations.csv", "--boundary", "valley.geojson"


def test_weights_follow_the_gauges_that_report():
    rain = gauges()
    rain.iloc[:5] = np.array(
        [[1, 2, 4], [1, None, 4], [None, None, 4], [1, None, None], [None] * 3], float
    )
    result = hyeto.basin(rain, stations=PLACES, boundary=BOX)
    weights = result.weights.set_index("station")["weight"].to_dict()
    assert weights == pytest.approx({"A": 0.2, "B": 0.4, "C": 0.4}, abs=1e-4)
    first = result.areal.head(5)
    np.testing.assert_allclose(first["rain_mm"], [2.6, 2.5, 4, np.nan, np.nan], atol=1e-3)
    np.testing.assert_allclose(first["coverage"], [1, 0.6, 0.4, 0.2, 0], atol=1e-4)
    anything = hyeto.basin(rain, stations=PLACES, boundary=BOX, min_coverage=0).areal
    np.testing.assert_allclose(anything["rain_mm"][3:5], [1, np.nan])


def test_the_years_before_a_network_grew_are_kept_if_its_gauges_were_spread():
    north, east = np.mgrid[-0.45:0.5:0.1, 10.05:11:0.1].reshape(2, -1)
    places = pd.DataFrame({"station": [f"G{n}" for n in range(100)], "lat": north, "lon": east})
    rain = np.random.default_rng(0).gamma(1, 5, (60, 100)).round(1)
    rain = pd.DataFrame(rain, pd.date_range("2020", periods=60, name="date"), places["station"])
    spread, huddled = [22, 27, 72, 77], [0, 1, 10, 11]
    for step, reporting in enumerate([spread, huddled]):
        rain.iloc[step, np.setdiff1d(range(100), reporting)] = np.nan
    first = hyeto.basin(rain, stations=places, boundary=BOX).areal[:2]
    np.testing.assert_allclose(first["rain_mm"], [rain.iloc[0].mean(), np.nan], rtol=1e-3)
    np.testing.assert_allclose(first["coverage"], 0.04, atol=1e-3)
    strict = hyeto.basin(rain, stations=places, boundary=BOX, min_coverage=0.25).areal[:2]
    assert strict["rain_mm"].isna().all()


def test_a_gap_in_one_small_basin_does_not_blank_the_chart_of_all():
    rain = gauges()
    rain.iloc[:2] = np.array([[None, 2, 2], [2, None, None]], float)
    shapes = [shapely.box(10, 0, 10.1, 0.1), shapely.box(10.3, 0, 11, 0.5)]
    features = [{"geometry": shape.__geo_interface__} for shape in shapes]
    page = hyeto.basin(rain, stations=PLACES, boundary={"features": features}).page()
    np.testing.assert_allclose(page.sections[0].blocks[-1].data["rain_mm"][:2], [2, np.nan])


def test_a_gauge_at_the_same_spot_stands_in():
    rain = gauges()
    rain.iloc[:2] = np.array([[1, 3, 2], [None, 3, 3]], float)
    areal = hyeto.basin(rain, stations=PLACES.assign(lon=[10.1, 10.1, 10.9]), boundary=BOX).areal
    np.testing.assert_allclose(areal[["rain_mm", "coverage"]][:2], [[2, 1], [3, 1]])


@pytest.mark.parametrize(
    "outline",
    [
        shapely.box(179.5, 64, 180.5, 65),
        shapely.Polygon([(179.5, 64), (-179.5, 64), (-179.5, 65), (179.5, 65)]),
        shapely.union(shapely.box(179.5, 64, 180, 65), shapely.box(-180, 64, -179.5, 65)),
    ],
)
def test_across_the_date_line(outline, tmp_path):
    places = PLACES.assign(lat=64.5, lon=[179.6, 179.8, -179.6])
    result = hyeto.basin(gauges(), stations=places, boundary=outline)
    true = shapely.segmentize(shapely.box(0, 64, 1, 65), 0.01)
    area_km2 = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(true)[0] / 1e6
    assert result.basins["area_km2"][0] == pytest.approx(area_km2, rel=1e-5)
    np.testing.assert_allclose(
        result.weights.sort_values("station")["weight"], [0.2, 0.4, 0.4], 1e-3
    )
    result.write(tmp_path, report=False, format="geojson")
    cells = shapely.from_geojson((tmp_path / "weights.geojson").read_text())
    assert (cells.area, *cells.bounds[::2]) == pytest.approx((1, -180, 180), abs=1e-3)
    (axes, _) = result.page().sections[0].blocks[0].draw().axes
    assert np.ptp(axes.get_xlim()) < 3


def test_basins_on_different_continents_have_their_own_planes():
    places = PLACES.assign(lon=[10.1, 10.3, -169.5])
    shapes = [BOX, shapely.box(-170, -0.5, -169, 0.5), shapely.box(100, 50, 101, 51)]
    features = [{"geometry": shape.__geo_interface__} for shape in shapes]
    result = hyeto.basin(gauges(), stations=places, boundary={"features": features})
    np.testing.assert_allclose(result.weights["weight"], [0.8, 0.2, 1], atol=1e-4)
    assert "left out: 'basin 3'" in result.summary()


@pytest.mark.parametrize(
    ("places", "message"),
    [
        (PLACES[:2], "no position for 'C'"),
        (PLACES.assign(lat=[0, 10.3, 0], lon=[10.1, 0, 10.9]), "'B'.* swapped|swapped for 'B'"),
        (PLACES.rename(columns={"lat": "lon", "lon": "lat"}), "swapped for 'A', 'B', 'C'"),
        (PLACES.assign(lat=-40), "nearest gauge, 'B', is 4,3"),
    ],
)
def test_wrong_positions_are_named(places, message):
    with pytest.raises(hyeto.InputError, match=message):
        hyeto.basin(gauges(), stations=places, boundary=BOX)


def test_the_ebro_matches_the_cross_check(shared_data):
    folder = shared_data / "basin"
    files = {"stations": folder / "ebro_gauges.csv", "boundary": folder / "ebro_subbasins.geojson"}
    result = hyeto.basin(folder / "ebro_monthly_rain.csv", **files)
    ours, theirs = (
        table.set_index(["basin", "station"])["weight"]
        for table in (result.weights, pd.read_csv(folder / "ebro_weights.csv"))
    )
    assert len(result.basins) == 57
    assert ours.sub(theirs, fill_value=0).abs().max() < 0.005


def test_the_command_writes_what_other_programs_read(run, files):
    formats = "--format", "netcdf", "--format", "geojson"
    assert run("basin", *files, "--out", "out", *formats).status == 0
    areal = pd.read_csv("out/areal.csv")
    assert list(areal) == ["station", "date", "rain_mm", "coverage"]
    assert list(pd.read_csv("out/weights.csv")) == ["basin", "station", "weight"]
    for path in "out/areal.csv", "out/areal.nc":
        record = hyeto.read(path)
        assert (record.stations, record.predictors) == (["valley"], [])
        np.testing.assert_allclose(record.values(), areal["rain_mm"], atol=1e-6)
    about, _, shapes, _ = pyogrio.raw.read("out/weights.geojson")
    assert list(about["fields"]) == ["basin", "station", "weight"]
    np.testing.assert_allclose(shapely.area(shapely.from_wkb(shapes)).sum(), 1, rtol=1e-4)
    assert "The gauges and their weights" in Path("out/report.html").read_text()


def test_a_forecast_for_a_basin_keeps_the_gauges_as_predictors(run, files):
    result = hyeto.forecast(gauges(), "climatology", stations=PLACES, boundary=BOX, jobs=1)
    assert sorted(result.record.predictors) == ["rain at A", "rain at B", "rain at C"]
    np.testing.assert_array_equal(result.record.values("rain at A"), gauges()["A"])
    quick = "--model", "climatology", "--no-report", "--jobs", 1
    assert run("forecast", *files, *quick, "--out", "out").status == 0
    assert set(pd.read_csv("out/forecast.csv")["station"]) == {"valley"}


def test_a_networks_forecast_as_maps_netcdf_and_geojson(tmp_path):
    result = hyeto.forecast(gauges(), "climatology", stations=PLACES[:2], jobs=1)
    result.write(tmp_path, report=False, format=["netcdf", "geojson"])
    row = result.forecast.iloc[4]
    with xr.open_dataset(tmp_path / "forecast.nc") as data:
        at = data.sel(station=row["station"], lead=row["lead"]).squeeze()
        assert (at["q90"], at["time"], at["longitude"]) == (row["q90"], row["date"], 10.3)
        assert at["q90"].units == "mm"
    features = json.loads((tmp_path / "forecast.geojson").read_text())["features"]
    assert features[4]["geometry"]["coordinates"] == [10.3, 0]
    assert features[4]["properties"]["date"] == f"{row['date']:%Y-%m-%d}"
    assert features[-1]["geometry"] is None

    chance, _, table, *_ = result.page().sections[0].blocks
    (dots,) = chance.draw().axes[0].collections
    np.testing.assert_allclose(dots.get_offsets(), [[10.1, 0], [10.3, 0]])
    np.testing.assert_allclose(dots.get_array(), result.forecast["p_wet"][[0, 3]])
    assert "lack of a position: 1 station" in chance.caption
    assert table.sortable


def test_geojson_needs_positions(tmp_path):
    with pytest.raises(hyeto.InputError, match="--stations"):
        hyeto.check(gauges()).write(tmp_path, report=False, format="geojson")
    assert not list(tmp_path.iterdir())


def test_skill_is_mapped_by_model_and_by_lead():
    keys = [list("ABC"), ["poor", "good", "climatology"], range(1, 11)]
    scores = pd.MultiIndex.from_product(keys, names=["station", "model", "lead"]).to_frame(False)
    scores["skill"] = scores["model"].map({"poor": -0.1, "good": 0.2}).fillna(0) / scores["lead"]
    by_model, by_lead = maps.skill_maps(hyeto.read(gauges(), stations=PLACES), scores)
    assert [axes.get_title() + axes.get_title("left") for axes in by_model.draw().axes[:2]] == [
        "good",
        "poor",
    ]
    assert by_lead.data.iloc[0, [3, -1]].to_dict() == {"1 day ahead": 0.2, "10 days ahead": 0.02}
    assert maps.skill_maps(hyeto.read(gauges()), scores) == []


def test_a_sortable_table_ranks_numbers_by_value():
    data = pd.DataFrame({"Name": list("bCad"), "Chance": ["9%", "<1%", "10%", "1%"]})
    html = render(Page("", [], [], [Section("", [Table("", data, sortable=True)])]))
    rows = [part.split('"')[0] for part in html.split('<tr style="')[1:]]
    assert rows == ["--by1:2;--by2:2", "--by1:3;--by2:4", "--by1:1;--by2:1", "--by1:4;--by2:3"]


def test_a_gauge_at_the_edge_of_a_network_is_seen_to_be_swapped():
    places = pd.DataFrame({"station": list("ABCDE"), "lat": [42, 42.3, 41.7, 42.1, -4]})
    places["lon"] = [0, 0.4, -0.3, 0.2, 42.8]
    rain = gauges().assign(D=lambda x: x["A"] * 2, E=lambda x: x["B"] * 2)
    with pytest.raises(hyeto.InputError, match=r"'E'.*swapped"):
        hyeto.basin(rain, stations=places, boundary=shapely.box(0, 42, 0.2, 42.2))


def test_a_basin_that_is_never_covered_is_a_failure(run, files):
    rain = gauges()
    rain.iloc[::2, 0] = rain.iloc[1::2, 1] = np.nan
    rain.to_csv("rain.csv")
    shapes = {"shared": shapely.box(10.1, 0, 10.3, 0.1), "east": shapely.box(10.8, 0, 11, 0.1)}
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": shape.__geo_interface__}
        for name, shape in shapes.items()
    ]
    Path("valley.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    assert run("basin", *files, "--min-coverage", 0.9, "--out", "o", "--no-report").status == 3
    assert pd.read_csv("o/failures.csv")["station"].tolist() == ["shared"]


@pytest.mark.parametrize("command", ["basin", "forecast", "outlook", "downscale", "score"])
def test_a_gauge_that_cannot_be_read_is_a_failure_of_every_command(run, files, command):
    rain = gauges(4400).assign(C=np.nan)
    rain.melt(var_name="station", value_name="rain_mm", ignore_index=False).to_csv("rain.csv")
    rain["A"].rename("pr").mul(1.5).to_csv("model.csv")
    if command == "score":
        hyeto.outlook("rain.csv", "Jun", issued="2031-05-31", archive="kept")
    arguments = {
        "basin": files,
        "forecast": [*files, "--model", "climatology"],
        "outlook": ["rain.csv", "--season", "Jun"],
        "downscale": ["rain.csv", "--historical", "model.csv"],
        "score": ["kept", "rain.csv"],
    }
    assert run(command, *arguments[command], "--out", "o", "--no-report").status == 3
    assert pd.read_csv("o/failures.csv")["station"].tolist() == ["C"]


def test_later_gaps_change_no_basin_s_forecast():
    places = pd.DataFrame(
        {"station": list("ABCDEFGHIJ"), "lat": 0.0, "lon": np.arange(10) / 9 + 10}
    )
    rain = pd.DataFrame(
        np.random.default_rng(0).gamma(2, 20, (240, 10)),
        pd.date_range("2000", periods=240, freq="MS", name="date"),
        places["station"],
    )
    broken = rain.copy()
    broken.iloc[121:, 2:5] = np.nan
    options = {"stations": places, "boundary": BOX, "test_from": "2010-01-01", "lead": 1}
    first = [hyeto.compare(x, "glm", **options).hindcast[:1] for x in (rain, broken)]
    pd.testing.assert_frame_equal(*first, check_exact=True)
