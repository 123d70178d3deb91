"""Every figure of the reports, as a function from result tables to a matplotlib figure.

Where a table holds several stations, models or leads, `station=`, `model=` and `lead=` choose;
the default is the first, and for models the first that is not climatology.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import ParamSpec

from matplotlib.figure import Figure

from hyeto.report.charts import agreement, calibration, maps, record, residuals, series, skill
from hyeto.report.page import Chart
from hyeto.report.style import styled

_P = ParamSpec("_P")


def _drawn(chart: Callable[_P, Chart]) -> Callable[_P, Figure]:
    @wraps(chart, assigned=("__name__", "__qualname__", "__doc__"))
    def figure(*args: _P.args, **kwargs: _P.kwargs) -> Figure:
        with styled():
            return chart(*args, **kwargs).draw()

    vars(figure)["__signature__"] = signature(chart).replace(return_annotation=Figure)
    return figure


fan_chart = _drawn(series.fan_chart)
hindcast_series = _drawn(series.hindcast_series)
skill_by_lead = _drawn(skill.skill_by_lead)
leaderboard = _drawn(skill.leaderboard)
training_and_test = _drawn(skill.training_and_test)
input_importance = _drawn(skill.input_importance)
reliability_diagram = _drawn(calibration.reliability_diagram)
pit_histogram = _drawn(calibration.pit_histogram)
taylor_diagram = _drawn(agreement.taylor_diagram)
box_plot = _drawn(agreement.box_plot)
error_classes = _drawn(agreement.error_classes)
monthly_means = _drawn(agreement.monthly_means)
heat_scatter = _drawn(residuals.heat_scatter)
residual_plot = _drawn(residuals.residual_plot)
qq_plot = _drawn(residuals.qq_plot)
chance_map = _drawn(maps.chance_map)
rain_map = _drawn(maps.rain_map)
skill_map_by_lead = _drawn(maps.skill_map_by_lead)
skill_map_by_model = _drawn(maps.skill_map_by_model)
completeness_calendar = _drawn(record.completeness_calendar)
network_completeness = _drawn(record.network_completeness)
seasonal_cycle = _drawn(record.seasonal_cycle)
annual_totals = _drawn(record.annual_totals)
autocorrelation = _drawn(record.autocorrelation)
