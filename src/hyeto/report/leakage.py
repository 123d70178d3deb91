"""How much of a score is leakage, as a number and in words."""

from collections.abc import Container, Iterable, Sequence

import numpy as np
import pandas as pd

from hyeto.forecasting.protocols import (
    CAUSAL,
    CLIMATOLOGY,
    LEAKY,
    ON_NOISE,
    PROTOCOLS,
    RUN_CAUSALLY,
    WHOLE_SERIES,
)
from hyeto.report import terminal, verdict, words
from hyeto.report.stations import titled, where

LEAST_GAIN = 0.01
"""A difference in NSE below this is not worth dividing up."""


def shares(audit: pd.DataFrame) -> pd.DataFrame:
    """Return NSE by station, lead and protocol, and the `share` that is leakage.

    share = (whole-series - causal) / (whole-series - climatology), at most 1. It is 0 where the
    whole-series score is not clearly above both.
    """
    nse = audit.pivot(index=["station", "lead"], columns="protocol", values="nse")
    nse = nse.reindex(columns=PROTOCOLS).rename_axis(columns=None)
    excess = nse[WHOLE_SERIES] - np.maximum(nse[CAUSAL], nse[CLIMATOLOGY])
    share = excess / (nse[WHOLE_SERIES] - nse[CLIMATOLOGY])
    return nse.assign(share=share.mask(excess < LEAST_GAIN, 0.0)).reset_index()


def verdicts(
    audit: pd.DataFrame, step: str, as_climatology: Container[tuple[str, str]], decomposed: bool
) -> list[str]:
    """Return for each station what is leakage, what the controls show, and the honest verdict."""
    nearest = where(shares(audit), lead=1).set_index("station")
    sentences = []
    for station, causal in where(audit, protocol=CAUSAL).groupby("station", sort=False):
        nse, model = nearest.loc[station], causal["model"].iloc[0]
        if (station, model) in as_climatology:
            leak = ["Nothing could leak: no model was fitted, so every protocol is climatology."]
        elif not decomposed:
            leak = [_without_decomposition(nse, model, step)]
        else:
            leak = [_leak(nse, model, step), _controls(nse)]
        [honest] = verdict.verdicts(causal, step, as_climatology)
        own = [*filter(None, leak), f"The causal result is the one to quote. {honest}"]
        sentences += own if len(nearest) == 1 else [f"{station}: {own[0]} {own[-1]}"]
    return sentences


def summary(
    audit: pd.DataFrame,
    model: str,
    test_from: pd.Timestamp,
    step: str,
    sentences: Sequence[str],
    notes: Sequence[str],
) -> str:
    """Return the text for a terminal; over several stations, the scores are means."""
    means = audit.groupby(["protocol", "lead"], sort=False)[["nse", "skill"]].mean()
    means = means.unstack(sort=False)
    columns: dict[str, Iterable[object]] = {"Protocol": map(labelled, means.index)}
    for lead in means["nse"].columns[:3]:
        columns[f"NSE, {step} {lead}"] = map(words.number, means["nse", lead])
    columns[f"Skill, {step} 1"] = [words.percent(share, 1) for share in means["skill", 1]]
    title = titled(f"Audit of {model}", audit["station"].unique())
    return terminal.text(
        f"{title}, tested from {test_from:%Y-%m-%d}",
        terminal.table(columns),
        terminal.lines(sentences),
        terminal.lines(notes, "Note: "),
    )


def labelled(protocol: str) -> str:
    return f"{protocol} (leaky)" if protocol in LEAKY else protocol


def _leak(nse: pd.Series, model: str, step: str) -> str:
    share = nse["share"]
    if np.isnan(share):
        return "The leakage cannot be measured: a fit failed, or the test years' rain never varies."
    if share == 0:
        claim = "Leakage adds little or nothing to this score"
    else:
        amount = "All" if share == 1 else words.chance(share).replace(">", "Over ")
        claim = f"{amount} of the apparent gain over climatology is leakage"
    return (
        f"{claim}. With the whole record decomposed first, {model} scores an NSE of "
        f"{words.number(nse[WHOLE_SERIES])} one {step} ahead. From the past alone it scores "
        f"{words.number(nse[CAUSAL])}, and climatology scores {words.number(nse[CLIMATOLOGY])}."
    )


def _controls(nse: pd.Series) -> str:
    said = {
        ON_NOISE: "On the rain shuffled at random, which nothing can predict, the whole-series "
        "method scores {}.",
        RUN_CAUSALLY: "Put into service, where the future is not there to decompose, the "
        "whole-series model scores {}.",
    }
    known = nse[list(said)].dropna()
    return " ".join(said[protocol].format(words.number(x)) for protocol, x in known.items())


def _without_decomposition(nse: pd.Series, model: str, step: str) -> str:
    return (
        f"None of this score is leakage from a decomposition: {model} has none, so its "
        f"whole-series scores are its causal ones. Its NSE one {step} ahead is "
        f"{words.number(nse[CAUSAL])}, and {words.number(nse[ON_NOISE])} on the rain shuffled at "
        "random, where an honest model scores about 0 or less."
    )
