"""The report of `hyeto score`."""

import pandas as pd

from hyeto.records.record import Record
from hyeto.report import score_words, words
from hyeto.report.charts import calibration, maps, series, skill
from hyeto.report.charts import outlooks as outlook_charts
from hyeto.report.outlook_words import ranges
from hyeto.report.page import Block, Section, Table
from hyeto.report.scores import WHAT_SKILL_IS, metric_tables
from hyeto.report.stations import by_station, renamed, where
from hyeto.verify.scores import FEWEST_TO_TELL
from hyeto.verify.significance import FEWEST

_LATEST = 10
_AS_KNOWN = "Each forecast is set against the climatology that was known when it was issued."


def forecast_sections(
    record: Record, scores: pd.DataFrame, hindcast: pd.DataFrame, wet_mm: float
) -> list[Section]:
    """Return the skill so far, the latest forecasts beside the rain, and their calibration."""
    stations, step = list(scores["station"].unique()), record.step
    enough = scores[scores["n"] >= FEWEST_TO_TELL[step]]

    def sections_of(station: str) -> list[Section]:
        own, told = where(scores, station=station), where(enough, station=station)
        blocks: list[Block] = [WHAT_SKILL_IS, Table(_AS_KNOWN, score_words.board(own, step))]
        sections = [Section("Skill so far", blocks)]
        fullest = own.loc[own["n"].idxmax()]
        rows = where(hindcast, station=station, model=fullest["model"], lead=fullest["lead"])
        rows = rows.dropna(subset="observed_mm")
        title = f"Forecasts {words.ahead([fullest['lead']], step)} by {fullest['model']}"
        if told.empty:
            return sections if rows.empty else [*sections, Section(title, [_latest(rows, step)])]
        blocks.append(skill.skill_by_lead(told, step=step))
        charts: list[Block] = [
            _latest(rows, step),
            series.hindcast_series(rows),
            calibration.reliability_diagram(rows, wet_mm),
            calibration.pit_histogram(rows),
        ]
        detail = where(told, model=fullest["model"]).head(3)
        tables = metric_tables(detail, "lead", f"{step.capitalize()}s ahead")
        return [*sections, Section(title, charts), Section("Scores in detail", tables, folded=True)]

    def overview() -> Section:
        table = Table(_AS_KNOWN, score_words.board(scores, step), sortable=True)
        return Section("All stations", [*maps.skill_maps(record, enough), WHAT_SKILL_IS, table])

    return by_station(stations, sections_of, overview)


def outlook_section(hindcast: pd.DataFrame) -> Section:
    """Return the latest outlooks beside the rain and, with enough years, their calibration."""
    caption = "The chances that were issued, and the total that came."
    blocks: list[Block] = [Table(caption, score_words.latest_outlooks(hindcast))]
    scored = hindcast.dropna(subset=["p_below", "observed_mm"])
    if scored["year"].nunique() >= FEWEST:
        blocks += [outlook_charts.roc_diagram(scored), outlook_charts.reliability_diagram(scored)]
    return renamed(Section("Seasonal outlooks", blocks), "outlooks")


def _latest(rows: pd.DataFrame, step: str) -> Table:
    rows = rows.tail(_LATEST)[::-1]
    shown = {
        step.capitalize(): [words.when(date, step) for date in rows["date"]],
        "Chance of rain": [words.chance(p) for p in rows["p_wet"]],
        "Range (mm)": ranges(rows["q10"], rows["q90"], words.depth),
        "Measured (mm)": [words.depth(depth) for depth in rows["observed_mm"]],
    }
    caption = "The latest forecasts. Expect more than the top of the range 1 time in 10."
    return Table(caption, pd.DataFrame(shown))
