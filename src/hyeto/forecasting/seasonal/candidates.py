"""The regressions that are tried for one year, built from the years before it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.forecasting.seasonal.modes import canonical_forecasts, components, standardised
from hyeto.forecasting.seasonal.regression import FEWEST_YEARS, Candidate

_MODES = 8
_FEWEST_STATIONS_FOR_CCA = 3
# Local weather seldom says much of a whole season, so it starts behind the other kinds.
_WEATHER_PRIOR = 0.25


class Signal(NamedTuple):
    """What was known of one predictor when each year's outlook was issued.

    `values` are on (year, cell) for a field, and otherwise on (year, station or 1). `weather` is a
    column of the record, and `model rain` is a seasonal model's rain around each station.
    """

    name: str
    kind: Literal["index", "weather", "model rain", "field"]
    values: FloatArray
    cell_weights: FloatArray | float = 1.0


def candidates(signals: Sequence[Signal], scores: FloatArray) -> list[Candidate]:
    """Return the candidates for the year after `scores`, which are on (year, station)."""
    cut = (signal._replace(values=signal.values[: len(scores) + 1]) for signal in signals)
    scaled = (signal._replace(values=standardised(signal.values)) for signal in cut)
    usable = [signal for signal in scaled if _is_usable(signal.values)]

    def of_kind(kind: str) -> list[Signal]:
        return [signal for signal in usable if signal.kind == kind]

    return [
        *_alone_and_together(of_kind("index"), "the indices together", 1),
        *_alone_and_together(of_kind("weather"), "the record's weather", _WEATHER_PRIOR),
        *_models(of_kind("model rain")),
        *_fields(of_kind("field"), scores),
    ]


def _is_usable(values: FloatArray) -> bool:
    known = np.isfinite(values)
    return bool(known[-1].any() and np.count_nonzero(known[:-1].any(axis=1)) >= FEWEST_YEARS)


def _alone_and_together(signals: list[Signal], name: str, prior: float) -> Iterator[Candidate]:
    share = prior / 2 if len(signals) > 1 else prior
    for signal in signals:
        yield Candidate(signal.name, signal.values.T[..., None], share / len(signals))
    if len(signals) > 1:
        stacked = np.stack(np.broadcast_arrays(*(signal.values.T for signal in signals)), axis=2)
        absent = np.isnan(stacked).all(axis=2, keepdims=True)
        inputs = np.where(absent, np.nan, np.nan_to_num(stacked)) / np.sqrt(len(signals))
        yield Candidate(name, inputs, prior - share)


def _models(signals: list[Signal]) -> Iterator[Candidate]:
    if len(signals) > 1:
        stacked = np.array([signal.values for signal in signals])
        counts = np.isfinite(stacked).sum(axis=0)
        mean = standardised(np.nansum(stacked, axis=0) / np.where(counts, counts, np.nan))
        yield Candidate("the models' mean rain", mean.T[..., None], 1 / 2, rising=True)
    for signal in signals:
        prior = 1 / len(signals) / min(len(signals), 2)
        yield Candidate(f"{signal.name}, rain nearby", signal.values.T[..., None], prior, True)


def _fields(signals: list[Signal], scores: FloatArray) -> Iterator[Candidate]:
    fields = {signal.name: signal.values * signal.cell_weights for signal in signals}
    years = {name: np.isfinite(field).any(axis=1) for name, field in fields.items()}
    # A cell that the year forecast lacks would make that year look usual.
    fields = {name: np.nan_to_num(x[:, np.isfinite(x[-1])]) for name, x in fields.items()}
    shared = np.all(list(years.values()), axis=0)
    if len(fields) > 1 and shared.sum() > FEWEST_YEARS:
        alike = [field / np.linalg.norm(field[:-1]) for field in fields.values()]
        fields["the fields together"], years["the fields together"] = np.hstack(alike), shared
    for name, field in fields.items():
        known = years[name]
        modes = components(field[known], _MODES)
        inputs = np.full((len(known), modes.shape[1]), np.nan)
        inputs[known] = modes / np.sqrt(modes[:-1].var(axis=0).sum())
        yield Candidate(f"{name}, principal components", inputs[None], 1 / len(fields))
        paired = known & np.r_[np.isfinite(scores).any(axis=1), True]
        if scores.shape[1] >= _FEWEST_STATIONS_FOR_CCA and paired.sum() > FEWEST_YEARS:
            fitted = np.full((len(known), scores.shape[1]), np.nan)
            fitted[paired] = canonical_forecasts(inputs[paired], np.nan_to_num(scores[paired[:-1]]))
            inputs = standardised(fitted).T[..., None]
            yield Candidate(f"{name}, canonical modes", inputs, 1 / len(fields), rising=True)
