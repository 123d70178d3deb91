"""Skill and calibration on the benchmark cases, from every origin, beside the peers' scores.

--validation leaves the test years unread and scores the last quarter of the training years.
Choose settings with that, never with the test years.
"""

import argparse
import time

import pandas as pd
from measure import DATA, print_table

import hyeto

FOLDER = DATA / "benchmark"


def score(file: str, test_from: str, options: argparse.Namespace) -> pd.DataFrame:
    split = {"test_from": test_from}
    if options.validation:
        split = {"issued": pd.Timestamp(test_from) - pd.Timedelta(days=1)}
    record, tables = hyeto.read(FOLDER / file), []
    for model in options.model or ["auto"]:
        start = time.process_time()
        result = hyeto.compare(record, model, lead=options.lead, jobs=1, **split)
        cpu_s = time.process_time() - start
        if len(result.failures):
            raise SystemExit(result.failures.to_string())
        known = result.hindcast.dropna(subset="observed_mm").query("model == @model")
        bias = (known["p_wet"] - (known["observed_mm"] >= 1)).mean()
        scores = result.scores.query("model == @model")
        tables.append(scores.assign(case=file.removesuffix(".csv"), p_wet_bias=bias, cpu_s=cpu_s))
    return pd.concat(tables)


def summary(scores: pd.DataFrame, extra: list[str]) -> None:
    rows = []
    for (step, model), own in scores.groupby([scores["case"].str.split("/").str[0], "model"]):
        first = own.loc[own["lead"] == 1, "skill"].mean()
        rows.append(
            [step, model, first, own["skill"].mean(), own["skill"].min(), *own[extra].mean()]
        )
    print_table(["step", "model", "lead 1", "all leads", "worst", *extra], rows, ".4f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", help="a spec; repeatable (default: auto)")
    parser.add_argument("--case", default="", help="a pattern, such as daily or 'heathrow|perth'")
    parser.add_argument("--lead", type=int, default=3)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--each", action="store_true", help="print every case")
    options = parser.parse_args()

    cases = pd.read_csv(FOLDER / "cases.csv")
    cases = cases[cases["file"].str.contains(options.case)]
    scores = pd.concat(score(case.file, case.test_from, options) for case in cases.itertuples())
    if options.each:
        each = scores.pivot(index=["case", "model"], columns="lead", values="skill").reset_index()
        print_table(list(map(str, each.columns)), each.to_numpy().tolist(), ".4f")
    summary(scores, ["above_q90", "p_wet_bias", "cpu_s"])
    if not options.validation:
        peers = pd.read_csv(FOLDER / "peer_scores.csv").query("lead <= @options.lead")
        peers = peers[peers["case"].isin(scores["case"])]
        peers["model"] = peers["peer"] + peers["stride"].map({1: "", 7: ", every 7th origin"})
        summary(peers, ["cpu_s"])


if __name__ == "__main__":
    main()
