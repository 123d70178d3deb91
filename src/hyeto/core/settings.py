"""Settings are checked against their annotations, so that a method declares each limit once."""

import inspect
import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from hyeto.core.errors import InputError

Count = Annotated[int, msgspec.Meta(ge=1)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e100)]
NonNegative = Annotated[float, msgspec.Meta(ge=0, le=1e100)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]

_WORDS = {
    "Expected": "Give",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "null": "none",
    ">=": "of at least",
    "<=": "of at most",
    ">": "above",
    "<": "below",
}


@cache
def annotations_of(method: type) -> dict[str, Any]:
    """Return the type of each setting of a dataclass."""
    hints = get_type_hints(method, include_extras=True)
    return {name: hints[name] for name in inspect.signature(method).parameters}


def checked(method: type, settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Return the settings as the types that `method` declares, or say which one is wrong."""
    known = annotations_of(method)
    result = {}
    for key, value in settings.items():
        if key not in known:
            offer = f"Its settings are {', '.join(known)}." if known else "It takes none."
            raise InputError(f"{name} has no setting {key!r}. {offer}")
        plain = value.tolist() if hasattr(value, "tolist") else value
        try:
            result[key] = msgspec.convert(plain, known[key])
        except msgspec.ValidationError as cause:
            remedy = in_words(str(cause))
            if get_origin(known[key]) is Literal:
                remedy = f"Choose from {', '.join(map(str, get_args(known[key])))}"
            raise InputError(f"{name} cannot take {key}={value}. {remedy}.") from None
    return result


def in_words(limit: str) -> str:
    """Return msgspec's account of a broken limit as a user would say it."""
    limit = re.sub(r", got .*| - at .*|`", "", limit)
    return " ".join(_WORDS.get(term, term) for term in limit.replace("|", "or").split())
