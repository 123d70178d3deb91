"""The report of `hyeto check`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hyeto.records.quality import KEPT
from hyeto.records.record import RAIN, Record
from hyeto.report import climate, terminal, words
from hyeto.report.findings import by_kind, extent, findings_table, kinds
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.stations import MOST_CHARTED, by_station, titled

_MOST_LISTED = 200
_FEWEST_FOR_MEMORY = 20


def check_verdicts(record: Record, findings: pd.DataFrame, annual: pd.DataFrame) -> list[str]:
    """Say whether anything looks wrong and, for one station, whether its rain has a trend."""
    doubts = findings[findings["action"] == KEPT]
    if doubts.empty:
        state = "Nothing in the values that were kept looks wrong."
    else:
        need = "needs" if len(doubts) == 1 else "need"
        names = "; ".join(kinds(doubts).unique())
        state = f"{words.count(len(doubts), 'finding')} {need} your attention: {names}."
    verdicts = [f"{extent(record)} {state}"]
    if len(record.stations) == 1:
        verdicts.append(climate.trend_sentence(annual.iloc[:, 0]))
    return verdicts


def check_text(record: Record, findings: pd.DataFrame, verdicts: Sequence[str]) -> str:
    """Return what was read and found, for a terminal."""
    doubtful = findings["action"] == KEPT
    if len(record.stations) > 1 or doubtful.sum() > terminal.MOST_LINES // 2:
        listed = by_kind(findings)
    else:
        listed = pd.concat([findings[doubtful].assign(count=1), by_kind(findings[~doubtful])])
    shown = findings_table(record, listed, "").data
    found = [
        ". ".join(cell for cell in row if cell != words.MISSING) + "."
        for row in shown.itertuples(index=False)
    ]
    return terminal.text(
        titled("Record check", record.stations),
        terminal.station_table(_read(record)),
        _other_variables(record),
        terminal.lines(verdicts),
        terminal.lines(found, "- "),
        terminal.lines(record.notes, "Note: "),
    )


def check_page(
    record: Record, findings: pd.DataFrame, annual: pd.DataFrame, verdicts: Sequence[str]
) -> Page:
    """Return the verdict, the findings, what was read, and the record's climate."""
    stations = record.stations
    read = Table(
        f"Compare these with what you expect. {_other_variables(record)}",
        pd.DataFrame(_read(record)),
        sortable=True,
    )
    pictures = by_station(
        stations,
        lambda station: [_pictures(record, station, annual[station])],
        lambda: _network(record, annual),
        # The network's own charts say more than those of a few stations among many.
        charted=MOST_CHARTED if len(stations) <= MOST_CHARTED else 1,
    )
    sections = [Section("What was read", [read]), *pictures]
    if len(findings):
        summary, *every = _findings_sections(record, findings)
        sections = [summary, *sections, *every]
    files = [path.name for path in record.sources]
    more = f" and {len(files) - 3:,} more" if len(files) > 3 else ""
    subtitle = f"Read from {', '.join(files[:3])}{more}." if files else ""
    return Page(titled("Record check", stations), verdicts, record.notes, sections, subtitle)


def _pictures(record: Record, station: str, annual: pd.Series) -> Section:
    from hyeto.report.charts import record as charts

    gauge = record.select(station)
    # A lone station's trend is in the verdict.
    blocks: list[Block] = [climate.trend_sentence(annual)] if len(record.stations) > 1 else []
    blocks.append(charts.completeness_calendar(gauge))
    cycle = charts.seasonal_cycle(gauge)
    if cycle.data["years"].any():
        blocks.append(cycle)
    if annual.notna().any():
        blocks.append(charts.annual_totals(gauge))
    rain = gauge.values()
    if np.isfinite(rain).sum() >= _FEWEST_FOR_MEMORY and np.nanstd(rain) > 0:
        blocks += [charts.autocorrelation(gauge), charts.autocorrelation(gauge, partial=True)]
    return Section("The record in pictures", blocks)


def _network(record: Record, annual: pd.DataFrame) -> Section:
    from hyeto.report.charts import maps
    from hyeto.report.charts.record import network_completeness

    trends, means = [climate.trend_of(totals) for _, totals in annual.items()], annual.mean()
    shown = {
        "Station": record.stations,
        "Complete years": [trend.n for trend in trends],
        "Average year (mm)": [words.number(mean, 0) for mean in means],
        "Trend (mm a decade)": [words.number(10 * trend.slope, 0) for trend in trends],
        "p": [words.p_value(trend.p_value) for trend in trends],
    }
    caption = "Sen's slope and the Mann-Kendall test: a p below 0.05 is seldom chance."
    blocks: list[Block] = [network_completeness(record)]
    if maps.can_map(record) and means.notna().any():
        about = "Over each station's own complete years. Look into any that is unlike the rest."
        blocks.append(maps.annual_rain_map(record, means, about))
    blocks.append(Table(caption, pd.DataFrame(shown), sortable=True))
    return Section("The network", blocks)


def _findings_sections(record: Record, findings: pd.DataFrame) -> list[Section]:
    summary = by_kind(findings)
    caption = "Only impossible values are dropped. A real extreme is never removed."
    sections = [Section("Findings", [findings_table(record, summary, caption)])]
    if len(summary) < len(findings):
        caption = "They are also in findings.csv."
        if len(findings) > _MOST_LISTED:
            caption = f"{_MOST_LISTED} of the {len(findings):,} in findings.csv."
        weighty = findings.assign(
            kept=findings["action"] == KEPT, span=findings["last"] - findings["first"]
        )
        weighty = weighty.sort_values(["kept", "span"], ascending=False, kind="stable")
        caption += " Doubtful values come first, then the longest."
        table = findings_table(record, weighty.head(_MOST_LISTED), caption)
        sections.append(Section("Findings one by one", [table], folded=True))
    return sections


def _read(record: Record) -> dict[str, list[str]]:
    rain = record.data[RAIN].data
    known = np.isfinite(rain)
    firsts, lasts = known.argmax(axis=0), len(rain) - 1 - known[::-1].argmax(axis=0)
    return {
        "Station": record.stations,
        "First": [words.when(date, record.step) for date in record.dates[firsts]],
        "Last": [words.when(date, record.step) for date in record.dates[lasts]],
        f"{record.step.capitalize()}s": [f"{n:,}" for n in known.sum(axis=0)],
        "Total (mm)": [words.number(total, 1) for total in np.nansum(rain, axis=0)],
        f"Wettest {record.step} (mm)": [words.number(top, 1) for top in np.fmax.reduce(rain)],
    }


def _other_variables(record: Record) -> str:
    return f"Other variables: {', '.join(record.predictors)}." if record.predictors else ""
