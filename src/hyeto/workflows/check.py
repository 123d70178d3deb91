"""`check`: what was read, and what in it looks wrong."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from hyeto.records.quality import findings_of
from hyeto.records.reader import read
from hyeto.records.record import Record
from hyeto.report import climate
from hyeto.report.check import check_page, check_text, check_verdicts
from hyeto.report.page import Page
from hyeto.workflows.result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CheckResult(Result):
    """`as_read` is the `Record`, and `record` the same as a table.

    `annual` has each station's totals by year, NaN where a year is incomplete.
    """

    as_read: Record
    findings: pd.DataFrame
    annual: pd.DataFrame

    @cached_property
    def record(self) -> pd.DataFrame:
        return self.as_read.to_frame()

    @cached_property
    def trends(self) -> pd.DataFrame:
        """Each station's Mann-Kendall test of its annual totals; slopes are in mm a year."""
        rows = {name: climate.trend_of(totals)._asdict() for name, totals in self.annual.items()}
        return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="station")

    @cached_property
    def verdicts(self) -> list[str]:
        return check_verdicts(self.as_read, self.findings, self.annual)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"record": self.record, "findings": self.findings}

    def page(self) -> Page:
        return check_page(self.as_read, self.findings, self.annual, self.verdicts)

    def summary(self) -> str:
        return check_text(self.as_read, self.findings, self.verdicts)


def check(source: Any, **reading: Any) -> CheckResult:
    """Read a record as every other command would, and report on its quality.

    `source` is a file, several, or a pandas or xarray object, and `reading` holds the options of
    `read`. Values that merely look wrong are reported and kept.
    """
    record = read(source, **reading)
    return CheckResult(
        as_read=record,
        findings=findings_of(record),
        annual=climate.annual_totals(record),
        sources=record.sources,
    )
