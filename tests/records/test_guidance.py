import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyeto
from hyeto.records.beyond.guidance_reading import read_guidance

DAYS = pd.date_range("2024-01-01", periods=60)
HOURS = pd.date_range("2024-01-01", periods=24 * 12, freq="h")
TITLE = (
    "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n"
    "50.0,8.6,100.0,0,GMT,GMT\n\n"
)


def rain(seed, shape=60):
    rng = np.random.default_rng(seed)
    return (rng.gamma(0.8, 5, shape) * (rng.random(shape) < 0.6)).round(2)


@pytest.fixture(scope="module")
def gauge():
    return hyeto.read(pd.DataFrame({"date": DAYS, "rain_mm": rain(0)}))


@pytest.fixture(scope="module")
def network():
    places = pd.DataFrame({"station": ["Alto", "Bajo"], "lat": [50, 41], "lon": [8.6, 2]})
    rows = {"station": np.repeat(["Alto", "Bajo"], 60), "date": np.tile(DAYS, 2)}
    return hyeto.read(pd.DataFrame(rows | {"rain_mm": rain(0, 120)}), stations=places)


def values(guidance, name, **where):
    rows = guidance.data[name].to_dataframe().dropna()
    for key, value in where.items():
        rows = rows[rows[key] == value]
    return rows.set_index("date")[name]


def open_meteo(path, columns, title=TITLE):
    table = pd.DataFrame({"time": HOURS.strftime("%Y-%m-%dT%H:%M")} | columns)
    path.write_text(title + table.to_csv(index=False))
    return path


def test_frankfurt_has_two_single_fields_and_an_ensemble(shared_data):
    record = hyeto.read(shared_data / "guidance/frankfurt_rain.csv")
    path = shared_data / "guidance/frankfurt_ecmwf.csv"
    data, raw = read_guidance(path, record).data, pd.read_csv(path)
    assert list(data) == ["hres", "ctr", "p"]
    assert all(field.attrs["rain"] for field in data.values())
    assert set(data["lead"].data) == {1}
    np.testing.assert_allclose(data["p"], np.quantile(raw.iloc[:, 3:], data["level"], axis=1).T)


@pytest.mark.parametrize("name", ["p{}", "precipitation_member{:02}", "ens_{}", "{}", "m{} (mm)"])
def test_members_are_summarised_whatever_their_number(gauge, name):
    members = rain(1, (60, 10))
    members[:30, 6:] = np.nan
    table = pd.DataFrame(members, DAYS, [name.format(n) for n in range(1, 11)])
    data = read_guidance(table.assign(p500=5500 + rain(2), p850=1400 + rain(3)), gauge).data
    ensemble, *levels = data.values()
    np.testing.assert_allclose(ensemble, np.nanquantile(members, data["level"], axis=1).T)
    assert ensemble.attrs == {"rain": True}
    assert [(field.name, field.attrs) for field in levels] == [("p500", {}), ("p850", {})]


def test_a_member_column_is_like_a_column_for_each_member(gauge):
    wide = pd.DataFrame(rain(1, (60, 5)), DAYS.rename("date"), pd.Index(range(5), name="member"))
    data = read_guidance(wide.stack().rename("tp").reset_index(), gauge).data
    np.testing.assert_allclose(data["tp"], np.quantile(wide, data["level"], axis=1).T)


@pytest.mark.parametrize("drop", ["issued", "lead", "date"])
def test_any_two_of_date_lead_and_issued_will_do(gauge, drop, tmp_path):
    table = pd.DataFrame({"issued": np.repeat(DAYS[:20], 3), "lead": [0, 1, 2] * 20})
    table["date"] = table["issued"] + pd.to_timedelta(table["lead"], "D")
    table.assign(rain=rain(1)).drop(columns=drop).to_csv(tmp_path / "g.csv", index=False)
    guidance = read_guidance(tmp_path / "g.csv", gauge)
    assert set(guidance.data["lead"].data) == {1, 2}
    assert values(guidance, "rain", lead=2).to_dict() == dict(zip(DAYS[2:22], rain(1)[2::3]))  # noqa: B905
    assert "20 rows were left out" in guidance.notes[0]


@pytest.mark.parametrize(
    ("column", "clock", "lead"),
    [("issued", "08:00", 2), ("issued", "10:00", 1), ("init", "02:00", 2), ("init", "06:00", 1)],
)
def test_a_run_counts_from_the_rain_day_in_which_it_came_out(gauge, column, clock, lead):
    times = (DAYS - pd.Timedelta(days=2)).strftime(f"%Y-%m-%d {clock}")
    table = pd.DataFrame({"date": DAYS, column: times, "rain": rain(1)})
    assert set(read_guidance(table, gauge, day_ends="09:00").data["lead"].data) == {lead}
    assert "--day-ends" in read_guidance(table, gauge).notes[0]


def test_the_latest_run_that_was_out_is_used(gauge):
    times = ["2024-01-04 18:00", "2024-01-04 06:00", "2024-01-05 06:00"]
    table = pd.DataFrame({"date": "2024-01-05", "issued": times, "rain": [2.0, 1.0, 3.0]})
    assert values(read_guidance(table, gauge), "rain").tolist() == [2.0]


@pytest.mark.parametrize(
    ("stated", "options", "first", "last"),
    [
        (None, {}, "05 01:00", "06 00:00"),
        (None, {"day_ends": "09:00", "timezone": "+02:00"}, "04 08:00", "05 07:00"),
        ("06:00 UTC on the next day", {}, "05 07:00", "06 06:00"),
    ],
)
def test_hours_are_summed_over_the_rain_day(gauge, stated, options, first, last):
    record = gauge.between(0, 60)
    record.data.attrs = {"day_ends": stated} if stated else {}
    hours = pd.DataFrame({"rain (inch)": rain(1, 288) / 100, "temperature": 5.0}, HOURS)
    hours.loc["2024-01-08 03:00", "rain (inch)"] = np.nan
    guidance = read_guidance(hours.tz_localize("UTC"), record, **options)
    total = 25.4 * hours.loc[f"2024-01-{first}" : f"2024-01-{last}", "rain (inch)"].sum()
    assert values(guidance, "rain")["2024-01-05"] == pytest.approx(total)
    assert len(values(guidance, "rain")) == len(values(guidance, "temperature")) - 1
    assert set(values(guidance, "temperature")) == {5}


@given(
    day_ends=st.integers(1, 24),
    issue=st.integers(3, 7),
    backs=st.sets(st.integers(1, 4), min_size=1),
)
def test_previous_runs_that_were_not_out_change_nothing(gauge, day_ends, issue, backs):
    """Hour t of previous_dayN may come from a run started at t - N days, and out 8 hours later."""
    issued = DAYS[issue] + pd.Timedelta(hours=day_ends)
    known = []
    for unseen in (0.0, 50.0):
        table = pd.DataFrame({"precipitation (mm)": unseen}, HOURS)
        for back in backs:
            out = HOURS - pd.Timedelta(days=back, hours=-8)
            table[f"precipitation_previous_day{back} (mm)"] = np.where(out > issued, unseen, 0.5)
        data = read_guidance(table, gauge, day_ends=f"{day_ends:02}:00").data
        then = data["date"] - data["lead"] * np.timedelta64(1, "D") == DAYS[issue].to_datetime64()
        known.append(data["precipitation"][then].data)
    assert set(known[0]) == set(known[1]) == {12.0}


def test_previous_runs_take_the_freshest_hours_that_were_out(gauge, tmp_path):
    columns = {f"precipitation_previous_day{back} (mm)": back / 10 for back in (1, 2, 3)}
    path = open_meteo(tmp_path / "g.csv", {"precipitation (mm)": 9.0} | columns)
    guidance = read_guidance(path, gauge)
    totals = [values(guidance, "precipitation", lead=n)["2024-01-05"] for n in (1, 2, 3)]
    assert totals == pytest.approx([16 * 0.1 + 8 * 0.2, 16 * 0.2 + 8 * 0.3, 24 * 0.3])
    assert "flatter" in " ".join(guidance.notes)
    assert "Add the previous_day4" in " ".join(guidance.notes)


def test_stitched_runs_are_refused(gauge, tmp_path):
    with pytest.raises(hyeto.InputError, match=r"Historical Forecast API.*flatter"):
        read_guidance(open_meteo(tmp_path / "g.csv", {"precipitation (mm)": 0.1}), gauge)


def test_open_meteo_locations_are_matched_by_position(network, tmp_path):
    title = "location_id,latitude,longitude,elevation,utc_offset_seconds,timezone\n"
    title += "0,41.05,2.0,9.0,0,GMT\n1,50.0,8.55,9.0,0,GMT\n\n"
    table = pd.DataFrame({"location_id": np.repeat([0, 1], 288), "time": np.tile(HOURS, 2)})
    table["precipitation_previous_day2 (mm)"] = np.repeat([0.5, 1.0], 288)
    (tmp_path / "g.csv").write_text(title + table.to_csv(index=False, date_format="%Y-%m-%dT%H:%M"))
    guidance = read_guidance(tmp_path / "g.csv", network)
    assert set(values(guidance, "precipitation", station="Bajo")) == {12}
    assert set(values(guidance, "precipitation", station="Alto")) == {24}
    one = open_meteo(tmp_path / "one.csv", {"precipitation_previous_day2 (mm)": 0.5})
    assert set(read_guidance(one, network).data["station"].data) == {"Alto"}


def test_several_sources_add_fields_dates_and_stations(network):
    early = pd.DataFrame({"date": DAYS[:40], "station": "alto", "rain": 1.0})
    late = pd.DataFrame({"date": DAYS[30:], "station": "Alto", "rain": 2.0})
    shared = pd.DataFrame({"date": DAYS, "pressure": 1000.0})
    guidance = read_guidance([early, late, shared], network)
    assert values(guidance, "rain", station="Alto").tolist() == [1] * 30 + [2] * 30
    assert values(guidance, "rain", station="Bajo").empty
    assert guidance.data["pressure"].notnull().sum() == guidance.data.sizes["row"] == 120


def test_monthly_guidance_serves_monthly_records(gauge):
    months = pd.date_range("2020-01-01", periods=48, freq="MS")
    record = hyeto.read(pd.Series(50 + rain(0, 48), months))
    issued = months - pd.DateOffset(months=2) + pd.Timedelta(days=4)
    table = pd.DataFrame({"date": months, "issued": issued, "precip (mm/day)": 2.0})
    guidance = read_guidance(table, record)
    assert values(guidance, "precip", lead=2).tolist() == list(2 * months.days_in_month)
    with pytest.raises(hyeto.InputError, match="--step month"):
        read_guidance(table, gauge)
    with pytest.raises(hyeto.InputError, match="monthly guidance"):
        read_guidance(pd.DataFrame({"rain": rain(1)}, DAYS), record)


def test_the_target_is_left_out_and_good_guidance_is_not(gauge):
    fell = rain(0)
    good = fell * np.random.default_rng(1).lognormal(0, 0.2, 60)
    copies = {"obs": fell, "inches": (fell / 25.4).round(3), "wet": 1.0 * (fell > 1)}
    guidance = read_guidance(pd.DataFrame(copies | {"hres": good}, DAYS), gauge)
    assert list(guidance.data) == ["hres"]
    assert all(f"{name!r} is the rain that fell" in " ".join(guidance.notes) for name in copies)


@pytest.mark.parametrize("drop", ["issued", "lead"])
def test_totals_since_the_run_began_are_refused(gauge, drop):
    table = pd.DataFrame({"issued": np.repeat(DAYS[:50], 3), "lead": [1, 2, 3] * 50})
    table["date"] = table["issued"] + pd.to_timedelta(table["lead"], "D")
    table, steps = table.drop(columns=drop), rain(1, (50, 3))
    assert list(read_guidance(table.assign(tp=steps.ravel()), gauge).data) == ["tp"]
    with pytest.raises(hyeto.InputError, match="total since the run began"):
        read_guidance(table.assign(tp=steps.cumsum(axis=1).ravel()), gauge)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"date": DAYS - pd.Timedelta(days=900)}, "the guidance runs from 2021"),
        ({"station": "Elsewhere"}, "'Elsewhere'"),
        ({"lead": 0}, "lead of 1 or more"),
        ({"lead": ["1"] * 59 + ["soon"]}, "row 60: 'lead' is not a whole number"),
        ({"issued": ["2023-12-01"] * 59 + [""]}, "row 60: 'issued' is not a date"),
        ({"rain": "wet"}, "no column holds a forecast"),
    ],
)
def test_guidance_that_cannot_serve_is_refused(gauge, columns, message):
    with pytest.raises(hyeto.InputError, match=message):
        read_guidance(pd.DataFrame({"date": DAYS, "rain": rain(1)} | columns), gauge)
