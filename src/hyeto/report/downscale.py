"""The report of `hyeto downscale`."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hyeto.forecasting.downscaling.projections import OBSERVED
from hyeto.forecasting.downscaling.series import ANY_FIELD
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts.downscaling import design_storms, monthly_cycle, projected_change
from hyeto.report.downscale_words import (
    SHORT_STORMS,
    about_extremes,
    change_columns,
    downscale_verdicts,
    has_design_storms,
    statistic_columns,
)
from hyeto.report.findings import record_section
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.scores import skill_columns
from hyeto.report.stations import by_station, titled, where

_PAPER = {"r": "r", "rmse": "RMSE", "mae": "MAE", "nse": "E"}
_CHANGE = (
    "The change in the annual mean, from the same model's historical run. Sampling noise is the "
    "standard error that one run has from its limited years; a change under twice that may be "
    "chance. The spread of models, where a scenario has several, is the standard deviation of "
    "their changes. Outside the training range lies the share of the future on which some field "
    "passes all that the method has seen: there it is extrapolating."
)


def downscale_page(
    tables: Mapping[str, pd.DataFrame],
    record: Record,
    test_from: pd.Timestamp,
    wet_mm: float,
    notes: Sequence[str],
) -> Page:
    """Return the test on held-out years, then the projected change and the design storms."""
    scores, step = tables["scores"], record.step
    stations = list(scores["station"].unique())

    def sections_of(station: str) -> list[Section]:
        own = {k: where(t, station=station) for k, t in tables.items() if k != "downscaled"}
        sections = [_held_out(own["climate"], own["scores"], step, wet_mm)]
        if len(own["change"]):
            sections.append(_change(own["change"], own["outside"]))
        return [*sections, _storms(own["extremes"], step)]

    def overview() -> Section:
        rows = where(scores, model=scores["model"].iloc[0])
        shown = {"Station": list(rows["station"])} | _score_columns(rows, step)
        blocks: list[Block] = [
            Table("Scores on the held-out years.", pd.DataFrame(shown), sortable=True)
        ]
        if len(tables["change"]):
            change = change_columns(tables["change"], tables["outside"])
            blocks.append(Table(_CHANGE, pd.DataFrame(change), sortable=True))
        return Section("Every station", blocks)

    return Page(
        titled("Downscaled rain", stations),
        downscale_verdicts(scores, step),
        notes,
        [*by_station(stations, sections_of, overview), record_section(record)],
        f"Tested from {words.when(test_from, step)}. Model: {scores['model'].iloc[0]}.",
    )


def _held_out(climate: pd.DataFrame, scores: pd.DataFrame, step: str, wet_mm: float) -> Section:
    blocks: list[Block] = []
    for run, rows in climate.groupby("run", sort=False):
        caption = (
            f"Each statistic is taken member by member and then averaged. A wet {step} has at "
            f"least {wet_mm:g} mm."
        )
        if climate["run"].nunique() > 1:
            caption = f"{run}. {caption}"
        blocks += [monthly_cycle(rows), Table(caption, pd.DataFrame(statistic_columns(rows, step)))]
    names = scores["model"] + (", " + scores["run"] if scores["run"].nunique() > 1 else "")
    named = {"Method": list(names)}
    caption = (
        "Skill is the share of climatology's error that is saved. The quantile error is the mean "
        f"distance between 19 quantiles of the wet {step}s, observed and downscaled."
    )
    blocks.append(Table(caption, pd.DataFrame(named | _score_columns(scores, step))))
    captions = {
        "": f"{step.capitalize()} by {step}, for the members' expected rain: the correlation, "
        "errors in mm, and the Nash-Sutcliffe efficiency E.",
        "cycle_": "The correlation, errors in mm a day and Nash-Sutcliffe efficiency E of the 12 "
        "monthly means. Where the seasons are marked, climatology alone scores well on these.",
    }
    for prefix, caption in captions.items():
        if f"{prefix}r" in scores:
            shown = {h: list(map(words.number, scores[prefix + k])) for k, h in _PAPER.items()}
            blocks.append(Table(caption, pd.DataFrame(named | shown)))
    return Section("Observed against downscaled, on held-out years", blocks)


def _score_columns(scores: pd.DataFrame, step: str) -> dict[str, list[str]]:
    shown = skill_columns(scores) if scores["skill"].notna().any() else {}
    errors = [words.number(error) for error in scores["wet_quantile_mae"]]
    return shown | {f"Wet-{step} quantile error (mm)": errors}


def _change(change: pd.DataFrame, outside: pd.DataFrame) -> Section:
    blocks: list[Block] = [Table(_CHANGE, pd.DataFrame(change_columns(change, outside)))]
    blocks += [projected_change(rows) for _, rows in change.groupby("scenario", sort=False)]
    fields = outside[outside["field"] != ANY_FIELD]
    if fields["field"].nunique() > 1:
        worst = fields.loc[fields["share"].idxmax()]
        blocks.append(
            f"The field most often outside its training range is {worst['field']}, on "
            f"{words.percent(worst['share'], 1)} of {worst['run']}. outside.csv lists them all."
        )
    blocks.append("All of this assumes that the link learnt from the past holds in a new climate.")
    return Section("Projected change", blocks)


def _storms(extremes: pd.DataFrame, step: str) -> Section:
    if not has_design_storms(extremes):
        return Section("Design storms", [about_extremes(extremes, step)])
    rows = extremes[extremes["days"].isin([1, 5]) & extremes["return_years"].isin([2, 10, 100])]
    shown = {}
    for run, own in rows.groupby("run", sort=False):
        if run == OBSERVED:
            depths = own[["depth_mm", "low_mm", "high_mm"]].map(words.depth).to_numpy()
            shown["Observed (mm)"] = ["{} ({} to {})".format(*row) for row in depths]
        elif own["change_factor"].notna().any():
            factors = own[["change_factor", "change_low", "change_high"]].map(words.number)
            shown[f"Factor, {run}"] = ["{} ({} to {})".format(*row) for row in factors.to_numpy()]
    storms = rows[["days", "return_years"]].drop_duplicates().to_numpy()
    named = {"Storm": [f"{words.count(days, 'day')}, once in {n} years" for days, n in storms]}
    caption = (
        "With 90% intervals. For design, multiply the observed depth by a change factor, which "
        f"cancels much of the method's own bias. {SHORT_STORMS} extremes.csv has every duration "
        "from 1 to 5 days."
    )
    return Section(
        "Design storms", [design_storms(extremes), Table(caption, pd.DataFrame(named | shown))]
    )
