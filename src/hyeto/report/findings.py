"""What a report says about the record itself."""

import numpy as np
import pandas as pd

from hyeto.records.quality import KEPT, findings_of
from hyeto.records.record import RAIN, Record
from hyeto.report import words
from hyeto.report.page import Block, Section, Table

_MOST_KINDS = 8


def extent(record: Record) -> str:
    """Return one sentence on the record's span and completeness."""
    missing = np.isnan(record.data[RAIN].data)
    share = "under 0.1%" if missing.mean() < 0.001 else words.percent(missing.mean(), 1)
    gaps = f"{missing.sum():,} of {missing.size:,} values missing ({share})"
    span = words.period(record.dates[0], record.dates[-1], record.step)
    kind = "Daily" if record.step == "day" else "Monthly"
    return f"{kind} rain from {span}, with {gaps if missing.any() else 'no value missing'}."


def kinds(findings: pd.DataFrame) -> pd.Series:
    """Return each finding's opening words, before any detail."""
    return findings["finding"].astype("str").str.replace(r"(:| of \d|, on \d).*", "", regex=True)


def by_kind(findings: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each kind of finding, with its count and span; doubtful values first."""
    findings = findings.sort_values("action", key=lambda action: action != KEPT, kind="stable")
    groups = findings.groupby([kinds(findings).rename("kind"), "action"], sort=False)
    summary = groups.agg(
        station=("station", "first"),
        stations=("station", "nunique"),
        first=("first", "min"),
        last=("last", "max"),
        finding=("finding", "first"),
        texts=("finding", "nunique"),
        count=("first", "count"),
    ).reset_index()
    summary["finding"] = summary["finding"].where(summary.pop("texts") == 1, summary.pop("kind"))
    stations = summary.pop("stations")
    summary["station"] = summary["station"].where(
        stations == 1, stations.map("{:,} stations".format)
    )
    return summary


def findings_table(record: Record, findings: pd.DataFrame, caption: str) -> Table:
    """Lay out findings, or their summary by kind."""
    dates = zip(findings["first"], findings["last"], strict=True)
    shown = {}
    if len(record.stations) > 1:
        shown["Station"] = list(findings["station"])
    texts = zip(findings["finding"], findings.get("count", [1] * len(findings)), strict=True)
    shown |= {
        "Finding": [words.capital(text) + f" ({n:,} times)" * (n > 1) for text, n in texts],
        "When": [words.period(first, last, record.step) for first, last in dates],
        "What was done": [words.capital(action) for action in findings["action"]],
    }
    return Table(caption, pd.DataFrame(shown))


def record_section(record: Record) -> Section:
    """Return the short summary of the findings with which a report ends."""
    summary = by_kind(findings_of(record))
    blocks: list[Block] = [extent(record)]
    if summary.empty:
        blocks.append("The quality checks found nothing to report.")
    else:
        caption = "Run hyeto check on the same file to see every finding, with its dates."
        blocks.append(findings_table(record, summary.head(_MOST_KINDS), caption))
    return Section("About the record", blocks)
