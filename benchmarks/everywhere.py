"""Every command on a short record, a long one and a network, all apart from the benchmark cases.

Each cell runs its command twice in a new process, on one core: cold, then warm. The function's time
is the command's up to the return of its Python function, so it lacks the report and the files.
Ratios are to the LightGBM baseline, scaled to the record's station-days. Where a cell has a real
peer, a second table sets the warm function against it.
"""

import argparse
import json
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import DATA, ONE_THREAD, call, command, print_table

import hyeto

BASELINE_DAYS = 10_957
AGENCY, NETWORKS = DATA / "agency", DATA / "networks"


class Size(NamedTuple):
    """A record cut to its first `lines`, where it is, and how many days its archive holds."""

    file: Path
    positions: str | Path
    archived_days: int
    lines: int | None = None


SIZES = {
    "3 years": Size(
        AGENCY / "POWER_Point_Daily_20200101_20250531_002d92S_079d00W_LST.csv",
        "-2.92,-79.0",
        365,
        lines=1110,
    ),
    "162 years": Size(AGENCY / "IDCJAC0009_066062_1800_Data.csv", "-33.86,151.2", 3650),
    "63 gauges": Size(
        NETWORKS / "singapore_daily_rain.csv", NETWORKS / "singapore_gauges.csv", 365
    ),
}
# {made} is the folder that everywhere_inputs.py fills.
COMMANDS = {
    "check": "check {record}",
    "forecast": "forecast {record} --jobs=1",
    "compare": "compare {record} --jobs=1",
    "audit": "audit {record} --jobs=1 --model=modwt+linear",
    "tune": "tune {record} --jobs=1 --model=elm --budget=20",
    "outlook": "outlook {record} --jobs=1 --predictors={data}/indices/indices.csv",
    "basin": "basin {record} --stations={made}/stations.csv --boundary={made}/boundary.geojson",
    "score": "score {made}/archive {record}",
    "downscale from fields": "downscale {record} --jobs=1 --guidance={made}/reanalysis.csv "
    "--historical={made}/fields_historical.csv --future={made}/fields_future.csv",
    "downscale from rain": "downscale {record} --jobs=1 "
    "--historical={made}/rain_historical.csv --future={made}/rain_future.csv",
    "study": "study gmdh {record} --jobs=1 --model=gmdh-mia",
}

# The cells that have a peer in everywhere_peers.py. One gauge needs no Thiessen cells.
PEERS = {
    ("63 gauges", "basin"): "shapely_loop",
    **{(size, "downscale from rain"): "xsdba_mapping" for size in SIZES},
}


class Cell(NamedTuple):
    """`seconds` are of CPU: the command cold and warm, then the function cold and warm."""

    size: str
    name: str
    made: Path
    station_days: int
    peak_mb: float
    seconds: list[float]
    refusal: str


def cold_then_warm(words: list[str]) -> dict[str, object]:
    from hyeto.cli import app, collect_less

    collect_less()
    name, returns = words[0], []

    def timed(*arguments: object, **options: object) -> object:
        result = hyeto.__getattr__(name)(*arguments, **options)
        returns.append(time.process_time())
        return result

    setattr(hyeto, name, timed)
    ends = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as out:
            try:
                app([*words, "--out", out], standalone_mode=False)
            except hyeto.InputError as error:
                return {"seconds": [], "refusal": str(error)}
            except Exception as error:  # One cell's fault should not cost the others' results.
                traceback.print_exc()
                return {"seconds": [], "refusal": f"CRASHED: {error!r}"}
            ends.append(time.process_time())
    return {
        "seconds": [ends[0], ends[1] - ends[0], returns[0], returns[1] - ends[0]],
        "refusal": "",
    }


def made_for(size: Size, folder: Path) -> Path:
    """Fill the folder, unless an earlier run has, and return the record in it."""
    record = folder / "record.csv"
    if not (folder / "station_days.txt").exists():
        folder.mkdir(parents=True)
        record.write_bytes(b"".join(size.file.read_bytes().splitlines(True)[: size.lines]))
        script = Path(__file__).with_name("everywhere_inputs.py")
        command([sys.executable, script, folder, record, size.positions, size.archived_days])
    return record


def cells(patterns: list[str], inputs: Path) -> Iterator[Cell]:
    # Each child starts with this process's peak memory, so nothing heavy is done here.
    for label, size in SIZES.items():
        made = inputs / label.replace(" ", "-")
        for name, line in COMMANDS.items():
            if any(pattern in f"{label} {name}" for pattern in patterns):
                paths = {"record": made_for(size, made), "made": made, "data": DATA}
                words = json.dumps([word.format(**paths) for word in line.split()])
                cost = command([sys.executable, __file__, "--one", words], **ONE_THREAD)
                found = json.loads(cost.output.splitlines()[-1])
                print(f"{label}, {name}: {cost.cpu_s:.0f} s", file=sys.stderr)
                days = int((made / "station_days.txt").read_text())
                yield Cell(label, name, made, days, cost.peak_mb, **found)


def report(done: list[Cell], baseline_s: float) -> None:
    def ratios(cell: Cell) -> list[float]:
        """Return the cold command's time and the warm function's, in scaled baselines."""
        scaled = baseline_s * cell.station_days / BASELINE_DAYS
        return [cell.seconds[0] / scaled, cell.seconds[-1] / scaled]

    timed = sorted((cell for cell in done if cell.seconds), key=ratios, reverse=True)
    print(f"The baseline took {baseline_s:.1f} s. Times are CPU seconds.\n")
    header = ["command, cold", "command, warm", "function, cold", "function, warm", "peak MB"]
    print_table(
        ["record", "command", "ratio, cold command", "ratio, warm function", *header],
        [[c.size, c.name, *ratios(c), *c.seconds, round(c.peak_mb)] for c in timed],
    )
    if refused := [[cell.size, cell.name, cell.refusal] for cell in done if cell.refusal]:
        print_table(["record", "command", "refused"], refused)


def report_peers(done: list[Cell]) -> None:
    rows = []
    for cell in done:
        if cell.seconds and (peer := PEERS.get((cell.size, cell.name))):
            import everywhere_peers

            peer_s = call(partial(getattr(everywhere_peers, peer), cell.made), repeats=2).cpu_s
            rows.append([cell.size, cell.name, peer, cell.seconds[-1] / peer_s, peer_s])
    if rows:
        rows.sort(key=lambda row: row[3], reverse=True)
        print_table(["record", "command", "peer", "ratio, warm function", "peer, warm"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", help="such as '162 years' or score; repeatable")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the made inputs")
    parser.add_argument("--baseline", type=float, help="its CPU seconds, if they are known")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.one:
        print(json.dumps(cold_then_warm(json.loads(given.one))))
        return
    with tempfile.TemporaryDirectory() as scratch:
        done = list(cells(given.only or [""], given.inputs or Path(scratch)))
        from baseline import lightgbm_baseline

        report(done, given.baseline or lightgbm_baseline().cpu_s)
        report_peers(done)


if __name__ == "__main__":
    main()
