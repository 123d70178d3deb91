"""Specs such as `modwt(wavelet=sym4,level=3)+elm(units=35)`: parsed, never evaluated."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hyeto.core.errors import InputError

MAX_LENGTH = 2000

_PART = re.compile(r"\s*([A-Za-z][\w-]*)\s*(?:\((.*)\))?\s*", re.DOTALL)
_SETTING = re.compile(r"\s*([A-Za-z][\w-]*)\s*=\s*(\S.*?)\s*", re.DOTALL)
_WORDS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Part:
    """One named method with its settings: `elm(units=35)`."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = ",".join(f"{key}={_spell(value)}" for key, value in self.settings.items())
        return f"{self.name}({settings})" if settings else self.name


def parse(spec: str) -> list[Part]:
    """Split a spec at its plus signs. Values are numbers, words, true, false, none or [lists]."""
    if len(spec) > MAX_LENGTH:
        raise InputError(f"A spec has at most {MAX_LENGTH} characters; this one has {len(spec)}.")
    try:
        return [_part(text) for text in _split(spec, "+")]
    except ValueError as cause:
        raise InputError(
            f"Cannot read the spec {spec!r}: {cause}. "
            "Write it like rf, modwt+elm or modwt(level=3)+elm(units=35)."
        ) from None


def _part(text: str) -> Part:
    part = _PART.fullmatch(text)
    if not part:
        raise ValueError(f"{text.strip()!r} is not a name")
    settings: dict[str, Any] = {}
    for item in filter(str.strip, _split(part[2] or "", ",")):
        setting = _SETTING.fullmatch(item)
        if not setting:
            raise ValueError(f"{item.strip()!r} is not of the form setting=value")
        key = setting[1].lower().replace("-", "_")
        if key in settings:
            raise ValueError(f"{key} is set twice")
        settings[key] = _value(setting[2])
    return Part(part[1].lower().replace("_", "-"), settings)


def _value(text: str) -> Any:
    if text[0] + text[-1] in ("[]", "()"):
        return [_scalar(item.strip()) for item in _split(text[1:-1], ",") if item.strip()]
    return _scalar(text)


def _scalar(text: str) -> Any:
    if re.fullmatch(r"[-+.\deE]+", text):
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
    word = text.strip("'\"").lower()
    return _WORDS.get(word, word)


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that stand outside brackets."""
    pieces, depth, start = [], 0, 0
    for index, character in enumerate(text):
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            break
        if character == separator and depth == 0:
            pieces.append(text[start:index])
            start = index + 1
    if depth:
        raise ValueError("its brackets do not match")
    return [*pieces, text[start:]]


def _spell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spell, value))}]"
    return str(value).lower()
