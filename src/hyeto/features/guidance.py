"""Features of the step forecast, from a weather model's guidance."""

from collections.abc import Iterator, Mapping

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.features.table import Column, Feature
from hyeto.records.record import Record

Fields = Mapping[str, FloatArray]
"""Each is origins by one value, or by an ensemble's 19 quantiles."""

GUIDANCE = "guidance"


def fields_at(record: Record, lead: int) -> Fields:
    """Return what each origin knew of the step `lead` later. A station's own rows win."""
    if record.guidance is None:
        return {}
    data = record.guidance.data
    origins = record.steps_at(data["date"].data) - lead
    usable = (data["lead"].data == lead) & (origins >= 0) & (origins < len(record))
    fields = {}
    for name, field in data.data_vars.items():
        values = field.transpose("row", ...).data.reshape(len(origins), field.sizes.get("level", 1))
        aligned = np.full((len(record), values.shape[1]), np.nan)
        for station in ("", record.stations[0]):
            rows = usable & (data["station"].data == station) & ~np.isnan(values[:, 0])
            aligned[origins[rows]] = values[rows]
        fields[str(name)] = aligned
    return fields


def rain_fields(record: Record, fields: Fields, training: int) -> list[str]:
    """Name the fields that are rain: known to be, or never negative and mostly small."""
    assert record.guidance
    names = []
    for name, values in fields.items():
        seen = values[:training][~np.isnan(values[:training])]
        alike = seen.size and seen.min() > -0.1 and np.quantile(seen, 0.1) < 0.25 * seen.mean()
        if seen.size and record.guidance.data[name].attrs.get("rain", alike):
            names.append(name)
    return names


def raw_quantiles(record: Record, fields: Fields) -> FloatArray:
    """Return the rain guidance taken at its word: an ensemble, or else a single run."""
    rain = [fields[name] for name in rain_fields(record, fields, len(record))]
    return max(rain, key=lambda field: field.shape[1], default=np.full((len(record), 1), np.nan))


def guidance_features(
    record: Record, fields: Fields, lead: int, until: int, natural: bool
) -> Iterator[Feature]:
    """Yield summaries of each field. One that is absent is estimated from those that are there."""
    columns, series = [], []
    rain = rain_fields(record, fields, until + 1 - lead)
    for name, values in fields.items():
        for summary, role, column in _summaries(values, name in rain, natural):
            columns.append(Column(f"{name}{summary}[t+{lead}]", GUIDANCE, role, lead=lead))
            series.append(column)
    yield from zip(columns, _completed(np.column_stack(series), until + 1 - lead).T, strict=True)


def _summaries(
    values: FloatArray, rain: bool, natural: bool
) -> Iterator[tuple[str, str, FloatArray]]:
    if rain:
        values = np.maximum(values, 0)
    if natural or not rain:
        yield "", "guidance", values.mean(axis=1)
    if rain:
        yield "_wet", "guided shape", (values / (values + 0.3)).mean(axis=1)
        yield "_cube_root", "guided shape", np.cbrt(values).mean(axis=1)
        values = values ** (2 / 3)
        yield "_two_thirds", "guided rain", values.mean(axis=1)
    if values.shape[1] > 1:
        yield "_log_spread", "guided spread", np.log(values.std(axis=1) + 0.05)


def _completed(table: FloatArray, training: int) -> FloatArray:
    """Fill each row's gaps by regression on its other columns, learnt from the training rows."""
    absent = np.isnan(table)
    seen, counts = ~absent[:training], np.count_nonzero(~absent[:training], axis=0)
    centre = np.nansum(table[:training], axis=0) / np.maximum(counts, 1)
    centred = np.where(absent | (counts == 0), 0, table - centre)
    for pattern in np.unique(absent[absent.any(axis=1) & ~absent.all(axis=1)], axis=0):
        rows, given = (absent == pattern).all(axis=1), ~pattern & (counts > 0)
        for column in np.flatnonzero(pattern):
            known = centred[:training][seen[:, given].all(axis=1) & seen[:, column]]
            if len(known) > 5 * given.sum():
                weights = np.linalg.lstsq(known[:, given], known[:, column], rcond=1e-3)[0]
                centred[rows, column] = centred[rows][:, given] @ weights
    return centred + centre
