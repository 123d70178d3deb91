"""What a report says about the record itself."""

import numpy as np
import pandas as pd

from hyeto.records.record import RAIN, Finding, Record
from hyeto.report import words
from hyeto.report.page import Block, Section, Table

_MOST_SUMMARISED = 5


def extent(record: Record) -> str:
    """Return one sentence on the record's span and completeness."""
    present = np.isfinite(record.data[RAIN].to_numpy())
    missing = int((~present).sum())
    gaps = (
        f"{missing:,} of {present.size:,} values missing ({words.percent(1 - present.mean(), 1)})"
        if missing
        else "no value missing"
    )
    span = words.period(record.dates[0], record.dates[-1], record.step)
    return f"{'Daily' if record.step == 'day' else 'Monthly'} rain from {span}, with {gaps}."


def findings_table(record: Record, findings: pd.DataFrame, caption: str) -> Table:
    dates = zip(findings["first"], findings["last"], strict=True)
    shown = {
        "Station": list(findings["station"]),
        "When": [words.period(first, last, record.step) for first, last in dates],
        "Finding": list(findings["finding"]),
        "What was done": list(findings["action"]),
    }
    if len(record.stations) == 1:
        del shown["Station"]
    return Table(caption, pd.DataFrame(shown))


def record_section(record: Record) -> Section:
    """Return the short summary of the findings with which a report ends."""
    findings = pd.DataFrame(record.findings, columns=Finding._fields)
    blocks: list[Block] = [extent(record)]
    if findings.empty:
        blocks.append("The quality checks found nothing to report.")
    else:
        shown = findings.head(_MOST_SUMMARISED)
        caption = (
            f"{len(shown)} of {words.count(len(findings), 'finding')}. "
            "Run hyeto check on the same file for the full report."
        )
        blocks.append(findings_table(record, shown, caption))
    return Section("About the record", blocks)
