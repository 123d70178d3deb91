"""Reanalysis set beside the observations, date by date."""

from dataclasses import replace

import numpy as np

from hyeto.core.errors import InputError
from hyeto.records.beyond.fields import is_target, plain_name
from hyeto.records.climate.calendars import Timeline
from hyeto.records.climate.run import MODEL_RAIN, Run
from hyeto.records.record import RAIN, Record
from hyeto.records.tables.table import quoted


def own_columns(record: Record) -> Run:
    """Return the record's other variables as guidance."""
    fields = {plain_name(name): record.data[name].data for name in record.predictors}
    source = str(record.sources[0]) if record.sources else "The record"
    return Run(source, "guidance", Timeline.of_record(record), fields, {})


def aligned(record: Record, guidance: Run, notes: list[str]) -> tuple[Record, Run]:
    """Return both over the dates that they share, less any field that is the rain itself."""
    timeline, years = Timeline.of_record(record), guidance.timeline.years
    guidance, rain = guidance.on(timeline), record.data[RAIN].data
    # The fields of the steps either side are inputs too, so a shifted copy would leak as well.
    # A month's rain is a total and its fields are means, so a copy may be either.
    forms = [rain] if timeline.daily else [rain, rain / timeline.days[:, None]]
    copies = [
        name
        for name, values in guidance.fields.items()
        if any(is_target(np.roll(values, by, axis=0), x) for by in (-1, 0, 1) for x in forms)
    ]
    if copies:
        named = [guidance.rain_column if name == MODEL_RAIN else name for name in copies]
        notes.append(f"Left out of the guidance, being the observed rain: {quoted(named)}.")
    fields = {name: values for name, values in guidance.fields.items() if name not in copies}
    if not fields:
        raise InputError(f"{guidance.source} holds only the observed rain. Give reanalysis fields.")
    covered = np.any([~np.isnan(values + rain).all(axis=1) for values in fields.values()], axis=0)
    if not covered.any():
        raise InputError(
            f"{guidance.source} covers {years}, and the rain {timeline.years}. --guidance takes "
            "reanalysis for the observed dates; a climate model's future goes to --future."
        )
    start, stop = np.flatnonzero(covered)[[0, -1]] + [0, 1]
    return record.between(start, stop), replace(guidance, fields=fields)[start:stop]
