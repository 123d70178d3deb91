"""Skill from a weather model at Frankfurt, and from neighbours in the Australian network."""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from baseline import lightgbm_baseline
from measure import DATA, command, print_table
from sklearn.metrics import roc_auc_score

import hyeto

TEST_FROM = "2015-01-01"


def frankfurt() -> None:
    model = pd.read_csv(DATA / "guidance" / "frankfurt_ecmwf.csv")
    single = model[["date", "hres"]]
    cases = {
        "all 52 runs": model,
        "hres": single,
        "hres, from 2014": single[single["date"] >= "2014"],
    }
    rows = []
    for name, guidance in cases.items():
        rain = DATA / "guidance" / "frankfurt_rain.csv"
        scores = hyeto.compare(rain, guidance=guidance, test_from=TEST_FROM, lead=1).scores
        rows.append([name, scores["skill"][0], scores["raw_guidance_skill"][0]])
    print_table(["guidance", "auto", "raw guidance"], rows, ".4f")


def australia() -> None:
    files = DATA / "networks" / "weatherAUS.csv.gz", DATA / "networks" / "weatherAUS_stations.csv"
    with tempfile.TemporaryDirectory() as out:
        options = f"--test-from {TEST_FROM} --lead 1 --wet 1.1 --jobs 1".split()
        cost = command(
            [
                sys.executable,
                "-m",
                "hyeto",
                "compare",
                files[0],
                "--stations",
                files[1],
                *options,
                "--out",
                out,
            ]
        )
        known = pd.read_csv(Path(out, "hindcast.csv")).query("model == 'auto'").dropna()
    auc = roc_auc_score(known["observed_mm"] >= 1.1, known["p_wet"])
    row = [f"{auc:.4f}", cost.cpu_s, cost.cpu_s / lightgbm_baseline().cpu_s, round(cost.peak_mb)]
    print_table(["AUC", "CPU s", "LightGBM baselines", "peak MB"], [row])


if __name__ == "__main__":
    frankfurt()
    australia()
