"""SDSM's predictor files: a number per line, a file per field, the years in the folder's name."""

import re
from pathlib import Path

import numpy as np

from hyeto.core.errors import InputError
from hyeto.records.climate.calendars import Timeline, step_number
from hyeto.records.climate.run import Run
from hyeto.records.record import Record
from hyeto.records.tables.files import file_bytes

_FIRST_YEAR = 1961
_GAP = -999
_CALENDARS = ("standard", "noleap", "360_day")


def is_predictor_file(path: Path) -> bool:
    lines = file_bytes(path, 2000).splitlines()[:3]
    return path.suffix.lower() == ".dat" and all(
        len(re.split(rb"[\s,;]+", line.strip())) == 1 for line in lines
    )


def sdsm_run(path: Path, record: Record, notes: list[str]) -> Run:
    """Return one file's field. In `ncepmslpeu.dat` that is mslp, between the source and region."""
    values = []
    for number, line in enumerate(file_bytes(path).rstrip(b"\x1a \t\r\n").splitlines(), 1):
        try:
            values.append(float(line))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: this is not a number. An SDSM predictor file has one "
                "number on each line, and nothing else."
            ) from None
    series = np.array(values)
    series[(series == _GAP) | np.isinf(series)] = np.nan
    stem, folder = path.stem.lower(), path.absolute().parent
    fields = {
        stem[4:8] if len(stem) == 10 else stem: np.tile(series[:, None], len(record.stations))
    }
    return Run(str(folder), folder.name, _timeline(path, len(series), notes), fields, {})


def _timeline(path: Path, size: int, notes: list[str]) -> Timeline:
    """Find the calendar in which the lines fill the years of a name like NCEP_1961-2001."""
    folder = path.absolute().parent
    named = re.search(r"((?:18|19|20|21)\d\d)[-_](\d{4}|\d\d)(?!\d)", folder.name)
    first = int(named[1]) if named else _FIRST_YEAR
    for calendar in _CALENDARS:
        start = int(step_number(calendar, np.array(first), np.array(1), 1))
        timeline = Timeline(calendar, start, size)
        year, month, day = (int(part[-1]) for part in Timeline(calendar, start + size, 1).parts)
        if size and (month, day) == (1, 1) and str(year - 1).endswith(named[2] if named else ""):
            if not named:
                notes.append(
                    f"{folder}: its name has no years, so it was read as {timeline.years}."
                )
            return timeline
    raise InputError(
        f"{path}: its {size:,} lines are not whole years from {first} in any calendar. Put the "
        "files in a folder that is named for their years, such as NCEP_1961-2001."
    )
