"""Fields in CF NetCDF, read slab by slab at the stations' cells alone."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from hyeto.core.arrays import FloatArray, IntArray
from hyeto.core.errors import InputError
from hyeto.records.cf import decoded_times, is_rain, stated_units, time_variable
from hyeto.records.climate.cells import find_cells
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import Record

_SLAB_VALUES, _SLAB_STEPS = 4_000_000, 1000
_CALENDARS = {"365_day": "noleap", "366_day": "all_leap"} | {
    name: name for name in ("noleap", "all_leap", "360_day")
}
_HPA = {"pa": 0.01, "hpa": 1, "mb": 1, "mbar": 1, "millibar": 1, "millibars": 1}
# ERA5's and NCEP's names for what CMIP calls by the key.
_ALIASES = {
    "ta": "t air",
    "zg": "z hgt",
    "hus": "q shum",
    "hur": "r rhum",
    "ua": "u uwnd",
    "va": "v vwnd",
    "wap": "w omega",
    "psl": "msl slp",
    "tas": "t2m",
    "uas": "u10",
    "vas": "v10",
}
_CMIP_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}


def dataset_run(data: xr.Dataset, source: str, stem: str, record: Record) -> Run:
    """Return every field along time. One on pressure levels gives a field each, such as ta850."""
    time = time_variable(data, source)
    along, cells = str(data[time].dims[0]), find_cells(data, record, source)
    fields, units = {}, {}
    for name, variable in data.data_vars.items():
        measured = along in variable.dims and variable.dtype.kind in "fiu"
        if measured and cells.keys() <= set(variable.dims) and not _about_time(data, time, name):
            for key, level in _levels(variable, {along, *cells}, source):
                values = _at_cells(level, along, cells)
                fields[key] = np.broadcast_to(values, (len(values), len(record.stations)))
                units[key] = stated_units(variable)
    times = decoded_times(data, time, source)
    index = xr.DataArray(times, dims="time").dt
    calendar = _CALENDARS.get(index.calendar, "standard")
    dates = [part.to_numpy() for part in (index.year, index.month, index.day)]
    run = Run.of_rows(source, stem, calendar, dates, fields, units)
    model, scenario = _identity(data.attrs)
    return replace(run, model=model, scenario=scenario, name=f"{model} {scenario}".strip() or stem)


def _about_time(data: xr.Dataset, time: str, name: object) -> bool:
    return name in (time, data[time].attrs.get("bounds")) or str(name).endswith(("bnds", "bounds"))


def _identity(attributes: Mapping[str, object]) -> tuple[str, str]:
    """Return the model, with its driver and variant, and the experiment: CMIP's or CORDEX's."""

    def first(*keys: str) -> str:
        return next((" ".join(str(attributes[k]).split()) for k in keys if k in attributes), "")

    model = [first("driving_source_id", "driving_model_id"), first("source_id", "model_id")]
    variant = first("variant_label", "driving_variant_label", "driving_model_ensemble_member")
    variant = variant or (first("realization") and f"r{first('realization')}")
    # The first run of a model is the usual one, and goes by the model's name alone.
    if any(model) and not re.match(r"r1(?!\d)", variant):
        model.append(variant)
    return " ".join(filter(None, model)), first("experiment_id", "driving_experiment_id")


def _levels(
    variable: xr.DataArray, known: set[str], source: str
) -> Iterator[tuple[str, xr.DataArray]]:
    name = str(variable.name)
    name = MODEL_RAIN if _is_total_rain(variable) else _CMIP_NAMES.get(name, name)
    variable = variable.squeeze(
        [d for d in variable.dims if d not in known and variable.sizes[d] == 1]
    )
    others = [dim for dim in variable.dims if dim not in known]
    for axis, pressure in variable.coords.items():
        to_hpa = _HPA.get(str(pressure.attrs.get("units")).lower())
        if to_hpa and others == list(pressure.dims) and not name[-1].isdigit():
            for at, level in enumerate(np.atleast_1d(pressure) * to_hpa):
                yield f"{name}{level:.6g}", variable.isel({axis: at}) if others else variable
            return
    if others:
        raise InputError(
            f"{source}: {variable.name!r} also runs along {others[0]!r}, which is not time, a "
            "pressure level or a place with a name or position. Keep one value of it."
        )
    yield name, variable


def _is_total_rain(variable: xr.DataArray) -> bool:
    described = f"{variable.attrs.get('standard_name')} {variable.attrs.get('long_name')}".lower()
    partial = re.search("convective|large.scale|stratiform|snow|solid", described)
    return variable.name in (MODEL_RAIN, "tp", "prate") or (is_rain(variable) and not partial)


def _at_cells(variable: xr.DataArray, time: str, cells: Mapping[str, IntArray]) -> FloatArray:
    """Read the box around the stations once, since a compressed file unpacks whole maps."""
    box = {dim: slice(at.min(), at.max() + 1) for dim, at in cells.items()}
    within = (slice(None), *(at - at.min() for at in cells.values()))
    box_size = math.prod(side.stop - side.start for side in box.values())
    steps = int(np.clip(_SLAB_VALUES // box_size, 1, _SLAB_STEPS))
    slabs = []
    for start in range(0, variable.sizes[time], steps):
        slab = variable.variable.isel({time: slice(start, start + steps), **box}).load()
        slabs.append(slab.transpose(time, *cells).to_numpy()[within])
    return np.concatenate(slabs).reshape(variable.sizes[time], -1).astype(float)
