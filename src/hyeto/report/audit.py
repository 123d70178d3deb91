"""The report of `hyeto audit`."""

from collections.abc import Sequence

import pandas as pd

from hyeto.forecasting.protocols import (
    CAUSAL,
    CLIMATOLOGY,
    ON_NOISE,
    PROTOCOLS,
    RUN_CAUSALLY,
    WHOLE_SERIES,
)
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts import protocols
from hyeto.report.findings import record_section
from hyeto.report.leakage import labelled, shares
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.scores import WHAT_SKILL_IS, metric_tables
from hyeto.report.stations import by_station, titled, where

_MEANINGS = {
    CAUSAL: "Each forecast uses only what was known when it was issued. The score to quote.",
    WHOLE_SERIES: "The record is decomposed first and split afterwards, as in many papers.",
    RUN_CAUSALLY: "The whole-series model, given components of the past alone, as in service.",
    ON_NOISE: "The whole-series method on shuffled rain. An NSE well above 0 is leakage.",
    CLIMATOLOGY: "The usual rain for the time of year: the forecast to beat.",
}
_WHY = (
    "A decomposition of a whole record works out each step's components from the rain on both "
    "sides of it. A model that is given today's components is thus given some of tomorrow's rain, "
    "and setting test years aside afterwards does not take it back. That is leakage."
)
_WHAT_NSE_IS = (
    "NSE, the Nash-Sutcliffe efficiency, is 1 for a perfect forecast and 0 for one as good as the "
    "test years' average. It has no lower limit."
)
_SHARE = (
    "Leakage is the share of the whole-series gain over climatology that the causal model does "
    "not keep."
)


def audit_page(
    record: Record,
    model: str,
    audit: pd.DataFrame,
    hindcast: pd.DataFrame,
    verdicts: Sequence[str],
    notes: Sequence[str],
) -> Page:
    """Return the verdict, the protocols side by side, and every score."""
    stations, step = list(audit["station"].unique()), record.step
    leakage, ahead = shares(audit), f"one {step} ahead"

    def sections_of(station: str) -> list[Section]:
        own, tested = where(audit, station=station), where(hindcast, station=station)
        nearest = where(own, lead=1)
        blocks: list[Block] = [protocols.protocol_scores(nearest)]
        by_lead = where(leakage, station=station)
        if (by_lead["share"] > 0).any():
            if len(by_lead) > 1:
                blocks.append(protocols.leakage_by_lead(own, step=step))
            if not tested.empty:
                blocks.append(protocols.leaky_and_causal(tested))
        blocks.append(_nse_table(by_lead, "lead", f"{step.capitalize()}s ahead"))
        named = nearest.assign(protocol=nearest["protocol"].map(labelled))
        tables = [WHAT_SKILL_IS, *metric_tables(named, "protocol", "Protocol")]
        return [
            Section("How much is leakage", blocks),
            Section(f"Every score, {ahead}", tables, folded=True),
        ]

    def overview() -> Section:
        table = _nse_table(where(leakage, lead=1), "station", "Station")
        return Section(f"All stations, {ahead}", [table])

    meanings = {"Protocol": map(labelled, _MEANINGS), "Method": _MEANINGS.values()}
    caption = "Leaky protocols serve this audit alone. They never issue a forecast."
    key = Section("The five protocols", [_WHY, Table(caption, pd.DataFrame(meanings))])
    first, *others = by_station(stations, sections_of, overview)
    subtitle = f"Is the score of {model} real?"
    if not hindcast.empty:
        span = words.period(hindcast["date"].min(), hindcast["date"].max(), step)
        subtitle += f" Tested on {span}."
    sections = [first, key, *others, record_section(record)]
    return Page(titled("Leakage audit", stations), verdicts, notes, sections, subtitle)


def _nse_table(leakage: pd.DataFrame, key: str, header: str) -> Table:
    shown = {header: leakage[key].astype(str), "Leakage": leakage["share"].map(words.percent)}
    shown |= {labelled(name): leakage[name].map(words.number) for name in PROTOCOLS}
    return Table(f"NSE under each protocol. {_WHAT_NSE_IS} {_SHARE}", pd.DataFrame(shown))
