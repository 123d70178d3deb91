import numpy as np
import pandas as pd
import pytest

from hyeto.records.reader import read


@pytest.fixture(scope="session")
def days():
    """Two years of daily rain to a tenth of a millimetre, the second a leap year."""
    rng = np.random.default_rng(3)
    dates = pd.date_range("2019-01-01", "2020-12-31", unit="s")
    depths = rng.gamma(0.7, 9, len(dates)) * (rng.random(len(dates)) < 0.4)
    return pd.Series(depths.round(1), dates)


@pytest.fixture(scope="session")
def months(days):
    return days.resample("MS").sum().round(1)


@pytest.fixture
def read_text(tmp_path):
    """Read lines, saved as a file."""

    def read_text(*lines, name="gauge.csv", encoding="utf-8", **options):
        path = tmp_path / name
        path.write_text("\n".join(lines) + "\n", encoding=encoding)
        return read(path, **options)

    return read_text


@pytest.fixture
def assert_rain():
    def assert_rain(record, expected):
        assert record.dates.equals(expected.index)
        np.testing.assert_allclose(record.values(), expected, atol=1e-6)

    return assert_rain
