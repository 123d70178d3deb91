import numpy as np
import pandas as pd
import pytest

import hyeto
from hyeto.records.beyond.positions import positions_of, with_positions


def network(*names):
    days = pd.date_range("2024-01-01", periods=3)
    rows = {"station": np.repeat(names, 3), "date": np.tile(days, len(names)), "rain_mm": 1.0}
    return hyeto.read(pd.DataFrame(rows))


@pytest.fixture
def placed(tmp_path):
    def placed(text, *names):
        (tmp_path / "stations.csv").write_text(text, encoding="utf-8")
        return with_positions(network(*names), tmp_path / "stations.csv")

    return placed


@pytest.mark.parametrize(
    "text",
    [
        "station,latitude,longitude\nB,-12.2010,130.5\n0042,-12.25,130.75\n",
        "Long,Lat,Name,Code\n130.5,-12.201,Upper,b\n130.75,-12.25,Lower,42\n",
        "estación;latitud;longitud\nB;-12,201;130,5\n42;-12,25;130,75\n",
        "id,y,x,opened\nB,-12.201,130.5,1990-01-01\n42,-12.25,130.75,2001-05-01\n",
        "site,lat,lon\nB,12°12'3.6\"S,130°30'E\n42,12.25 S,130.75E\n",
        "site,lat,lon\nB,-12.201,１３０．５\n42,-12.25,130.75\n",  # noqa: RUF001
        "station lat_dd lon_dd\nB -12.201 130.5\n42 -12.25 130.75\n",
        "year,station,lat,lon\n1990,B,-12.201,130.5\n2001,42,-12.25,130.75\n",
    ],
)
def test_usual_tables_of_stations(placed, text):
    record = placed(text, "0042", "B")
    np.testing.assert_allclose(positions_of(record), [[-12.25, -12.201], [130.75, 130.5]])
    assert [path.name for path in record.sources] == ["stations.csv"]


def test_unknown_positions_are_nan_and_named(placed):
    assert np.isnan(positions_of(network("A"))).all()
    record = placed("station,lat,lon\nC,,\nA,1.5,2.5\nD,-999,-999\n", "A", "B", "C", "D")
    np.testing.assert_array_equal(positions_of(record)[0], [1.5, np.nan, np.nan, np.nan])
    assert "no position for 'B', 'C', 'D'" in record.notes[-1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,103.8,1.3", r"line 2: 'A'.*swapped"),
        ("A,42.1,-1.2\nB,42.5,-1.9\nC,-1.5,42.3\nD,41.8,-0.7", r"line 4: 'C'.*swapped"),
        ("A,4763101,430755", "in degrees"),
        ("A,1,2\nB,north,2", "line 3: 'north'"),
        ("A,1,2\nA,3,4", "line 3: 'A' is given a second position"),
        ("X,1,2\nY,3,4", "none of the stations"),
    ],
)
def test_wrong_positions_are_refused(placed, rows, message):
    with pytest.raises(hyeto.InputError, match=message):
        placed(f"station,lat,lon\n{rows}\n", "A", "B", "C", "D")
