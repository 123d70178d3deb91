"""Each study at its default budget, on the real records nearest to its paper's.

python benchmarks/studies.py [NAME ...] [--out DIR]
"""

import argparse
import time
from pathlib import Path

from measure import DATA, print_table

import hyeto

DAILY, MONTHLY = DATA / "benchmark" / "daily", DATA / "benchmark" / "monthly"
BASIN, NETWORKS, DOWNSCALING = DATA / "basin", DATA / "networks", DATA / "downscaling"
CASES = {
    "orca-zadorra": (
        BASIN / "ebro_monthly_rain.csv",
        {"stations": BASIN / "ebro_gauges.csv", "boundary": BASIN / "ebro_zadorra.geojson"},
    ),
    "orca-oxford": (MONTHLY / "uk_oxford.csv", {}),
    "whale-australia": (
        NETWORKS / "weatherAUS.csv.gz",
        {"stations": NETWORKS / "weatherAUS_stations.csv"},
    ),
    "wavelet-gauges": (
        [DAILY / f"{name}.csv" for name in ("au_sydney", "uk_heathrow", "us_seattle")],
        {},
    ),
    "bat-taiwan": (DOWNSCALING / "taiwan_obs_ncep_1964_2000.csv", {}),
    "bat-blogsville": (
        DOWNSCALING / "blogsville_obs_ncep_1961_1990.csv",
        {
            "historical": DOWNSCALING / "blogsville_gcm_1961_1990_360day.csv",
            "future": DOWNSCALING / "blogsville_gcm_2070_2099_360day.csv",
        },
    ),
    "gmdh-perth": (
        MONTHLY / "au_perth_airport.csv",
        {"predictors": DATA / "indices" / "indices.csv"},
    ),
}


def run(case):
    source, options = CASES[case]
    return hyeto.study(case.partition("-")[0], source, jobs=1, **options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="Studies or cases. Default: all.")
    parser.add_argument("--out", type=Path, help="Also write each case's tables and report here.")
    arguments, rows = parser.parse_args(), []
    for case in (case for case in CASES if case.startswith(tuple(arguments.names))):
        start = time.process_time()
        result = run(case)
        cpu_s, counts = time.process_time() - start, result.claims["verdict"].value_counts()
        print(result.summary(), end="\n\n", flush=True)
        if arguments.out:
            result.write(arguments.out / case)
        verdicts = (counts.get(kind, 0) for kind in ("held", "contradicted", "not shown"))
        rows.append((case, cpu_s, *verdicts))
    print_table(["Case", "CPU s", "Held", "Contradicted", "Not shown"], rows)


if __name__ == "__main__":
    main()
