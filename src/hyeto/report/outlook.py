"""The bulletin: each season's outlook, how to read it, and then the evidence for it."""

from collections.abc import Iterator, Sequence

import pandas as pd

from hyeto.forecasting.seasonal.issuing import Issued
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts import outlooks as charts
from hyeto.report.charts.maps import can_map
from hyeto.report.outlook_words import headline, outlook_columns, ranges, station_names, title, when
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.stations import renamed

_LEAST_WEIGHT = 0.02
_HOW_TO_READ = [
    "The years of the base period are split into the driest third (below normal), the middle third "
    "(near normal) and the wettest third (above normal). Knowing nothing, each has a 33% chance. "
    "The outlook says how this year's chances differ. Even the least likely category will come in "
    "some years, and a dry season can still hold a damaging storm.",
    "The total should fall inside its 80% range 8 years in 10. SPI is the standardised "
    "precipitation index of the median forecast: 0 is normal, and a season at \N{MINUS SIGN}1 or "
    "lower is a drought.",
]
_SCORES = (
    "The ranked probability skill score (RPSS) is 0 for a third each and 1 at best. A "
    "ROC area of 0.5 is guessing, and 1 is perfect. The reliability error is 0 at best."
)


def outlook_page(
    record: Record,
    seasons: Sequence[Issued],
    verdicts: Sequence[str],
    notes: Sequence[str],
    wet_mm: float,
) -> Page:
    several = len(seasons) > 1
    sections = [
        renamed(Section(when(x), list(_outlook(record, x, wet_mm, several))), str(x.season))
        for x in seasons
    ]
    sections.append(Section("How to read this outlook", _HOW_TO_READ))
    for each in seasons:
        heading = f"How far to trust it: {each.season.in_words()}"
        evidence = Section(heading, list(_evidence(record, each)), folded=len(seasons) > 2)
        sections.append(renamed(evidence, str(each.season)))
    if notes:
        sections.append(Section("Notes on the data", [_without_folders(x, record) for x in notes]))
    rows = pd.concat([each.outlook for each in seasons])
    step = "month" if (rows["issued"].dt.day == 1).all() else "day"
    issued = words.period(rows["issued"].min(), rows["issued"].max(), step)
    subtitle = f"Issued: {issued}. Base period: {', '.join(rows['base'].unique())}."
    said = [text for pair in zip(map(headline, seasons), verdicts, strict=True) for text in pair]
    return Page(title(record), said, [], sections, subtitle)


def _without_folders(note: str, record: Record) -> str:
    for path in record.sources:
        note = note.replace(str(path), path.name)
    return note


def _outlook(record: Record, issued: Issued, wet_mm: float, several: bool) -> Iterator[Block]:
    rows = issued.outlook
    if several:
        yield headline(issued)
    if len(rows) == 1 and not rows["masked"].iloc[0]:
        yield from (charts.chance_bars(rows.iloc[0]), charts.exceedance_curve(rows.iloc[0]))
    elif can_map(record):
        yield charts.tercile_map(record, rows)
    columns = outlook_columns(rows, len(rows) > 1)
    del columns["Season"]
    columns["Chance of drought"] = [words.percent(chance) for chance in rows["p_drought"]]
    caption = "The chances of below, near and above normal, and the total to expect."
    if "wet_days" in rows:
        columns["Usual wet days"] = [words.number(days, 0) for days in rows["wet_days_normal"]]
        caption += f" A wet day has {wet_mm:g} mm or more, and their number is an 80% range."
    yield Table(caption, pd.DataFrame(columns), sortable=True)


def _evidence(record: Record, issued: Issued) -> Iterator[Block]:
    scored, skill = issued.hindcast.dropna(subset=["p_below", "observed_mm"]), issued.skill
    weights = issued.weights[issued.weights >= _LEAST_WEIGHT].sort_values(ascending=False)
    if len(weights):
        parts = "; ".join(f"{name} ({words.percent(share)})" for name, share in weights.items())
        rest = words.percent(1 - issued.weights.sum())
        yield f"This outlook gives most weight to: {parts}. Climatology has {rest}."
    if scored.empty:
        yield "No past season could be forecast and scored, so this outlook is untested."
        return
    if len(skill) == 1:
        yield charts.hindcast_bars(scored)
    elif can_map(record):
        yield charts.rpss_map(record, skill)
    yield from (charts.roc_diagram(scored), charts.reliability_diagram(scored))
    columns = {"Station": station_names(issued.outlook)} if len(skill) > 1 else {}
    columns |= {
        "Years": skill["n"].astype("str").tolist(),
        "RPSS": list(map(words.number, skill["rpss"])),
        "95% interval": ranges(skill["rpss_low"], skill["rpss_high"], words.number),
        "ROC, below": list(map(words.number, skill["roc_below"])),
        "ROC, above": list(map(words.number, skill["roc_above"])),
        "Reliability error": [words.number(error, 3) for error in skill["reliability"]],
    }
    if "wet_days_rpss" in skill:
        columns["RPSS, wet days"] = list(map(words.number, skill["wet_days_rpss"]))
    yield Table(_SCORES, pd.DataFrame(columns))
