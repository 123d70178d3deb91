"""Wind directions and weather in words, as numbers that a model can use."""

import re

import numpy as np
import pandas as pd

from hyeto.core.arrays import FloatArray
from hyeto.records.tables.cells import Kind, Numbers, without_codes
from hyeto.records.tables.names import fold

IS = " is "
_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_BEARINGS = {point: 22.5 * at for at, point in enumerate(_POINTS.split())}
_CALM = r"c|calm[ae]?|var|vrb|variable"
_DIRECTION = (
    r"(?!.*\b(east|north|speed|sd|std|radiation)\b)(.*\b(wind ?dir\w*|windricht\w*|wdir|wd|wdf \w"
    r"|ddvec|drct|dir\w* .*(wind|gust|vi?ento?)|(wind|gust|vi?ento?) .*dir(e[ck]\w*)?)\b.*|dd)"
)
_WEATHER = (
    r"\b(sun|clear|fair|fine|cloud|overcast|fog|mist|haz[ey]|drizzl|rain|shower|storm|thunder|snow"
    r"|sleet|hail|wind|dry|wet|humid|sol|nub|lluvi|chuv|pluie|nuag|regen|bewol|sonn|nebel|zon)"
)
_ABOUT_WEATHER = r"\b(weather|conditions?|sky|events?|regime|circulation|synoptic|air ?mass)\b"
_ABOUT_LATER = r"\b(tomorrow|next|lead|future|forecast|outlook|target|label|manana|demain|morgen)\b"
_MOST_CATEGORIES, _RAREST_SHARE, _FEWEST_ROWS = 12, 0.01, 10


def encoded(name: str, cells: pd.Series, numbers: Numbers) -> dict[str, FloatArray]:
    """Return the predictors that stand for a direction or for categories, if any do."""
    if not (numbers.kinds == Kind.TEXT.value).any():
        return _from_degrees(name, numbers.values)
    if cells.dtype != "str" or re.search(_ABOUT_LATER, fold(name)):
        return {}
    codes, spellings = cells.factorize(use_na_sentinel=False)
    if len(spellings) > 400:
        return {}
    words = pd.Series([fold(text) for text in spellings.fillna("").str.lower().tolist()])
    counts = np.bincount(codes)
    if bearing := _from_compass(name, words, counts):
        return {label: values[codes] for label, values in bearing.items()}
    if np.mean(numbers.kinds == Kind.TEXT.value) < 0.1 and not numbers.are_text:
        return _from_degrees(name, numbers.values)
    known = np.where(numbers.kinds == Kind.GAP.value, np.nan, 1)
    if re.search(r"\bevents?\b", fold(name)):
        known[:] = 1  # A day with no event is left blank.
    return {
        f"{name}{IS}{word}": (words == word).to_numpy()[codes] * known
        for word in _categories(name, words, np.bincount(codes, np.isfinite(known)))
    }


def _components(name: str, degrees: FloatArray, calm: np.ndarray) -> dict[str, FloatArray]:
    """Return the unit vector toward where the wind comes from: 359 degrees is beside 1."""
    east, north = (np.where(calm, 0, f(np.radians(degrees)).round(6) + 0) for f in (np.sin, np.cos))
    return {f"{name}_east": east, f"{name}_north": north}


def _from_degrees(name: str, values: FloatArray) -> dict[str, FloatArray]:
    if not re.fullmatch(_DIRECTION, fold(name)):
        return {}
    degrees = without_codes(values) * (10 if re.search(r"\b(10 s|tens)\b", fold(name)) else 1)
    inside = (degrees >= 0) & (degrees <= 360)
    if inside.sum() < 0.9 * np.isfinite(degrees).sum() or not (degrees[inside] > 40).any():
        return {}
    return _components(name, np.where(inside, degrees, np.nan), np.zeros(len(values), dtype=bool))


def _from_compass(name: str, words: pd.Series, counts: np.ndarray) -> dict[str, FloatArray]:
    points = words.str.replace(r"(n)orth|(s)outh|(e)ast|(w)est|\s", r"\1\2\3\4", regex=True)
    # O is east in German and Dutch, which have W or Z beside it, and west in the Romance languages.
    germanic = points.str.fullmatch("[nsz]*w[nsz]?w?").any()
    points = points.map(
        lambda text: text.translate(str.maketrans("ozl", "ese" if germanic else "wse"))
    )
    degrees, calm = points.map(_BEARINGS).to_numpy(float), words.str.fullmatch(_CALM).to_numpy()
    filled = counts[~words.isin(["", "na", "n a", "nan", "null"])].sum()
    # Flags are letters too: E for estimated, S for suspect.
    enough = 3 if re.search("wind|dir|gust|vi?ent", fold(name)) else 6
    read = np.isfinite(degrees)
    if len(set(degrees[read])) < enough or counts[read | calm].sum() < 0.9 * filled:
        return {}
    return _components(name, degrees, calm)


def _categories(name: str, words: pd.Series, counts: np.ndarray) -> list[str]:
    """Return the usual values of a column of weather in words, which leaves out names and flags."""
    rows = pd.Series(counts).groupby(words).sum()
    usual = rows[rows >= max(_FEWEST_ROWS, _RAREST_SHARE * rows.sum())]
    if not 2 <= len(usual) <= _MOST_CATEGORIES or usual.sum() < 0.9 * rows.sum():
        return []
    described = sum(bool(re.search(_WEATHER, word)) for word in usual.index) > len(usual) / 2
    named = described or re.search(_ABOUT_WEATHER, fold(name))
    return [word for word in usual.index if word] if named else []
