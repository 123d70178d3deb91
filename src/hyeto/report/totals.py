"""The section of a forecast's report on totals and members."""

import pandas as pd

from hyeto.report import words
from hyeto.report.page import Section, Table
from hyeto.report.scores import amount_columns

_LEADS_SHOWN = (1, 2, 3, 5, 7, 10, 14, 30, 60, 90)


def totals_section(totals: pd.DataFrame, members: int, step: str) -> Section:
    """Return a lone station's totals to several leads, or each station's to the last."""
    several, last = totals["station"].nunique() > 1, totals["lead"].max()
    leads = range(1, last + 1) if last <= len(_LEADS_SHOWN) else [*_LEADS_SHOWN, last]
    rows = totals[totals["lead"].isin([last] if several else leads)]
    shown = {"Station": list(rows["station"])} if several else {}
    shown["Over the next"] = [words.count(lead, step) for lead in rows["lead"]]
    shown |= amount_columns(rows)
    caption = (
        f"The range holds 8 totals in 10. Likely amounts and ranges of single {step}s cannot be "
        f"added up; these allow for wet {step}s coming together."
    )
    traces = (
        f"members.csv holds {words.count(members, 'equally likely trace')} of the coming rain, for "
        f"a runoff or crop model. They keep the persistence between {step}s"
        f"{' and the correlation between stations' * several} that the record shows."
    )
    return Section("Totals", [Table(caption, pd.DataFrame(shown)), traces])
