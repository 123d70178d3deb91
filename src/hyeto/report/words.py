"""Numbers, dates and names as a reader would write them."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
MONTHS = _MONTHS.split()


def number(value: float, decimals: int = 2) -> str:
    return MISSING if pd.isna(value) else f"{value:z,.{decimals}f}".replace("-", MINUS)


def percent(share: float, decimals: int = 0) -> str:
    return MISSING if pd.isna(share) else f"{number(100 * share, decimals)}%"


def chance(probability: float) -> str:
    """Return a probability that is never rounded to a certainty."""
    return "<1%" if probability < 0.005 else ">99%" if probability > 0.995 else percent(probability)


def depth(depth_mm: float) -> str:
    return number(depth_mm, 1 if 0.05 <= depth_mm < 9.95 else 0)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def ahead(leads: Sequence[int], step: str) -> str:
    """Return, say, "1 to 3 and 5 days ahead"."""
    runs = np.split(leads, np.flatnonzero(np.diff(leads) > 1) + 1)
    *others, last = (f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
    spans = f"{', '.join(others)} and {last}" if others else last
    return f"{spans} {step}{'' if list(leads) == [1] else 's'} ahead"


def when(date: pd.Timestamp | None, step: str) -> str:
    """Return "5 Jan 2021", or "Jan 2021" for a month, in English under any locale."""
    if date is None or pd.isna(date):
        return MISSING
    month = f"{MONTHS[date.month - 1]} {date.year}"
    return f"{date.day} {month}" if step == "day" else month


def period(first: pd.Timestamp | None, last: pd.Timestamp | None, step: str) -> str:
    return " to ".join(dict.fromkeys(when(date, step) for date in (first, last)))


def label(name: str, width: int = 22, lines: int = 3) -> str:
    """Fit a user's name into a figure: break it at a spec's joints, and cut out its middle."""
    name = "".join(letter if letter.isprintable() else " " for letter in str(name))
    rows = [""]
    for joint in re.split(r"(?<=[ ,(_])|(?=\+)", name):
        for part in textwrap.wrap(joint, width, drop_whitespace=False):
            if len(rows[-1] + part) > width:
                rows.append("")
            rows[-1] += part
    if len(rows) > lines:
        rows[lines - 1 :] = ["…" + "".join(rows[lines - 1 :])[1 - width :]]
    return "\n".join(row.strip() for row in rows)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
