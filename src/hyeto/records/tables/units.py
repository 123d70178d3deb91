"""Units of rain, as headers, attributes and users spell them."""

import re
import unicodedata
from typing import NamedTuple

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError


class Unit(NamedTuple):
    """A depth in mm, or with `per_s` a rate: that depth in so many seconds."""

    name: str
    mm: float
    per_s: int | None = None

    def mm_in(self, seconds: IntArray | float) -> FloatArray | float:
        """Return the depth that one unit stands for in a step of this length."""
        return self.mm * seconds / self.per_s if self.per_s else self.mm


MM = Unit("mm", 1.0)
TENTHS = Unit("0.1 mm", 0.1)
ASSUMED_MM = "no unit is stated, so mm was assumed. --units sets another."
CHOICES = "mm, 0.1mm, cm, m, in, 0.01in, mm/day, mm/h or 'kg m-2 s-1'"

_MM = r"(mm|mil+imet\w+|(kg|l)[ ./]*m[\^* ]*-?2)"
_INCH = r"(inch(es)?|pulg(adas?)?|polegadas?|pouces?|zoll)"
_TENTH = r"(0[.,]1|1/10\w*|tenths?|tiende|zehntel|decim[ao]s|dixiemes?)"
_IN = r"(?:^|(?<=[(\[,_]))ins?(?=$|\.?[)\]/])|(?<=[ .])ins?\.?$|(?<=, )in(?= \()"
_DEPTHS = [
    (Unit("0.01 in", 0.254), rf"(0[.,]01|1/100|hundredths?)[ _]*(of )?(an )?({_INCH}|in)"),
    (Unit("0.01 in", 0.254), r"(?:^|(?<=[(\[]))(points|pts)(?=$|[)\]])"),
    (TENTHS, rf"{_TENTH}[ _]*((of|de)[ _])?(a )?{_MM}|mm ?[*x/] ?10(?![ \d]*min)|tenths(?! of)"),
    (MM, rf"(?<!dd[/.-])(?<!yy[/.-])(?<!hh:){_MM}(?![/.-](dd|yy))"),
    (Unit("cm", 10.0), r"cm|centimet\w+"),
    (Unit("in", 25.4), rf'{_INCH}|{_IN}|^"$|\("\)'),
    (Unit("m", 1000.0), r"(?:^|(?<=[(\[]))(m|meters?|metres?)(?=$|[)\]]|/[sdh]| [sd]| of water)"),
]
_PERIODS = {"s|sec|second": 1, "h|hr|hour": 3600, "d|day|dia|jour|tag|dag": 86400}


def unit_in(text: str) -> Unit | None:
    """Return the unit that a header, attribute or option states, if any."""
    text = unicodedata.normalize("NFKD", text).strip()
    text = re.sub(r"\b\u043c\u043c\b|毫米", "mm", text)  # In Cyrillic and in Chinese.
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text.replace("\N{MINUS SIGN}", "-"))
    text = re.sub(r"rain(?=(mm|in|cm)$)", "rain ", text.encode("ascii", "ignore").decode().lower())
    for unit, pattern in _DEPTHS:
        if found := re.search(rf"(?<![a-z])({pattern})(?![a-z])", text):
            return _with_period(unit, text[found.end() :])
    return None


def option_unit(text: str) -> Unit:
    if unit := unit_in(text):
        return unit
    raise InputError(f"--units {text!r} is not known. Give {CHOICES}.")


def _with_period(unit: Unit, rest: str) -> Unit:
    for words, seconds in _PERIODS.items():
        if re.match(rf"( ?/ ?|[ _]per[ _]|_)({words})(?![a-z])|[ .]({words})[\^*]*-1", rest):
            return Unit(f"{unit.name}/{words[0]}", unit.mm, seconds)
    return unit
