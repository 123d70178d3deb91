"""The gauges or basins that a study's maps show."""

from dataclasses import replace

import numpy as np

from hyeto.forecasting.backtest import FEWEST_VALUES
from hyeto.records.beyond.positions import positions_of
from hyeto.records.reader import read
from hyeto.records.record import RAIN, Record
from hyeto.workflows.studies.experiment import Experiment
from hyeto.workflows.studies.records import rain_only

QUICK_PLACES = {"month": 60, "day": 20}


def places_to_map(study: Experiment) -> Record | None:
    """Return the rain of the places that have a position and can be tested, if two or more do.

    A lone basin is mapped by its gauges, each with its Thiessen cell as its outline.
    """
    record = study.network
    if study.basins and len(record.stations) == 1:
        cells = study.basins.cells().set_index("station")["cell"]
        data = study.basins.gauges.data.sel(station=list(cells.index), time=record.dates)
        record = replace(record, data=data, outlines=cells.to_dict())

    training, test = np.split(~np.isnan(record.data[RAIN].data), [record.step_at(study.test_from)])
    able = (training.sum(axis=0) >= FEWEST_VALUES[record.step]) & test.any(axis=0)
    names = np.compress(able & ~np.isnan(positions_of(record)[0]), record.stations)
    if not study.full and len(names) > (most := QUICK_PLACES[record.step]):
        study.notes.append(f"The maps show a random {most} of {len(names):,} places.")
        names = np.random.default_rng(study.seed).choice(names, most, replace=False)
    return rain_only(read(record, station=names.tolist())) if len(names) > 1 else None
