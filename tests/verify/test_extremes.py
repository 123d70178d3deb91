import numpy as np
import pytest
from scipy.stats import genextreme

from hyeto.verify.climate import statistics
from hyeto.verify.extremes import RETURN_YEARS, annual_maxima, resampled_levels, return_levels


@pytest.mark.parametrize("shape", [-0.25, 0.0, 0.2])
def test_return_levels_are_scipys_quantiles(shape):
    truth = genextreme(shape, 40, 12)
    maxima = truth.ppf((np.arange(20_000) + 0.5) / 20_000)
    np.testing.assert_allclose(return_levels(maxima), truth.isf(1 / RETURN_YEARS), rtol=0.005)


def test_the_interval_of_the_ten_year_level_mostly_holds_the_truth():
    truth, held = genextreme(-0.1, 40, 12), []
    for seed in range(100):
        drawn = resampled_levels(truth.rvs((40, 1), seed), seed)[:, 2]
        held.append(np.quantile(drawn, 0.05) < truth.isf(0.1) < np.quantile(drawn, 0.95))
    assert 0.75 < np.mean(held) < 0.97


def test_maxima_span_days_and_skip_years_with_gaps():
    rain, year = np.zeros((1080, 1)), np.repeat([2000, 2001, 2002], 360)
    rain[[10, 12, 500, 900], 0] = 5, 7, 9, 30
    rain[800:840] = np.nan
    assert annual_maxima(rain, year, 2).ravel().tolist() == [7, 9]
    assert annual_maxima(rain, year, 3).ravel().tolist() == [12, 9]


def test_spells_end_at_gaps():
    rain = np.array([0, 0, 2, 2, 2, 0, np.nan, 0, 0, 0, 5])[:, None]
    found = statistics(rain, np.full(11, 2000), 1, daily=True)
    assert (found["dry_spell_days"], found["wet_spell_days"], found["wet_share"]) == (2, 2, 0.4)
