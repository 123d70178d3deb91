"""The report of `hyeto forecast`."""

from collections.abc import Sequence

import pandas as pd

from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts.calibration import pit_histogram, reliability_diagram
from hyeto.report.charts.series import fan_chart
from hyeto.report.charts.skill import input_importance, skill_by_lead
from hyeto.report.findings import record_section
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.scores import (
    WHAT_SKILL_IS,
    amount_columns,
    gain_rule,
    metric_tables,
    skill_columns,
)
from hyeto.report.stations import by_station, titled, where
from hyeto.report.verdict import network_verdicts


def forecast_page(
    record: Record,
    forecast: pd.DataFrame,
    skill: pd.DataFrame,
    hindcast: pd.DataFrame,
    importance: pd.DataFrame,
    *,
    verdicts: Sequence[str],
    notes: Sequence[str],
    wet_mm: float,
) -> Page:
    """Return the verdict, the forecast, the evidence for it and the state of the record."""
    stations, step = list(forecast["station"].unique()), record.step

    def sections_of(station: str) -> list[Section]:
        ahead = where(forecast, station=station)
        own = {"station": station, "model": ahead["model"].iloc[0]}
        table = Table(_how_to_read(wet_mm), pd.DataFrame(_forecast_columns(ahead, step)))
        return [
            Section("The forecast", [fan_chart(record, ahead), table]),
            *_evidence(
                where(skill, **own), where(hindcast, **own), where(importance, **own), step, wet_mm
            ),
        ]

    def overview() -> Section:
        from hyeto.report.charts import maps  # A lone gauge is spared loading shapely and pyproj.

        keys = ["station", "model", "lead"]
        nearest = where(forecast, lead=forecast["lead"].min())
        interval = ["skill", "skill_low", "skill_high", "skill_beyond_smoothing_low"]
        scores = skill.reindex(columns=[*keys, *interval])
        scores = scores.set_index(keys).reindex(pd.MultiIndex.from_frame(nearest[keys]))
        shown = {"Station": list(nearest["station"])} | _forecast_columns(nearest, step)
        shown |= skill_columns(scores)
        del shown["95% interval"]
        table = Table(f"{_how_to_read(wet_mm)} {WHAT_SKILL_IS}", pd.DataFrame(shown), sortable=True)
        blocks: list[Block] = [
            *maps.forecast_maps(record, forecast),
            table,
            *maps.skill_maps(record, skill),
        ]
        return Section(f"The next {step} at every station", blocks)

    issued = words.period(forecast["issued"].min(), forecast["issued"].max(), step)
    return Page(
        titled("Rain forecast", stations),
        [*network_verdicts(skill, step), *verdicts],
        notes,
        [*by_station(stations, sections_of, overview), record_section(record)],
        f"From readings up to {issued}. Model: {', '.join(forecast['model'].unique())}.",
    )


def _how_to_read(wet_mm: float) -> str:
    return (
        f"Rain means at least {wet_mm:g} mm. The likely amount is the median: more than that is "
        "at best an even chance. The average is often higher, since it counts the rare downpour. "
        "Expect more than the top of the range 1 time in 10."
    )


def _forecast_columns(rows: pd.DataFrame, step: str) -> dict[str, list[str]]:
    dates = [words.when(date, step) for date in rows["date"]]
    if step == "day" and rows["issued"].nunique() == 1:
        dates = [f"{at.day_name()[:3]} {at.day} {at.month_name()[:3]}" for at in rows["date"]]
    shown = {step.capitalize(): dates} | amount_columns(rows)
    for column in rows.filter(regex="^p_over_"):
        threshold = column.removeprefix("p_over_").removesuffix("mm")
        shown[f"Chance of over {threshold} mm"] = [words.chance(p) for p in rows[column]]
    return shown


def _evidence(
    skill: pd.DataFrame, hindcast: pd.DataFrame, importance: pd.DataFrame, step: str, wet_mm: float
) -> list[Section]:
    title = "How far to trust it"
    tested = hindcast if hindcast.empty else hindcast.dropna(subset="observed_mm")
    if tested.empty:
        return [
            Section(title, ["The record is too short to test the forecast on years held back."])
        ]
    nearest = where(tested, lead=tested["lead"].min())
    span = words.period(nearest["date"].min(), nearest["date"].max(), step)
    blocks: list[Block] = [
        f"The method was tested on {words.count(len(nearest), step)} from {span}, each forecast "
        f"from earlier readings only. {WHAT_SKILL_IS}"
    ]
    if not skill.empty and skill["skill"].notna().any():
        blocks.append(skill_by_lead(skill, step=step))
    if not importance.empty and importance["importance"].notna().any():
        blocks.append(input_importance(importance))
    blocks += [reliability_diagram(nearest, wet_mm), pit_histogram(nearest)]
    if skill.empty:
        return [Section(title, blocks)]
    ahead = f"{step.capitalize()}s ahead"
    by_lead = pd.DataFrame({ahead: list(skill["lead"])} | skill_columns(skill))
    detail = [
        Table(
            f"Intervals come from resampling blocks of test years. {gain_rule(skill)}",
            by_lead,
        ),
        *metric_tables(skill.head(3), "lead", ahead),
    ]
    return [Section(title, blocks), Section("Scores in detail", detail, folded=True)]
