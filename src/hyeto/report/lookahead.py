"""What the audit of a feature function found, in words."""

from typing import Any

import pandas as pd

from hyeto.report import terminal, words
from hyeto.report.page import Page, Section, Table

_METHOD = (
    "The data were rewritten from one step on, at many places, and the function was run again. An "
    "output that then changed at an earlier step depends on later values. The distances are the "
    "furthest that was seen; a dependence that needs rare data can escape the test."
)


def findings(outputs: pd.DataFrame) -> list[str]:
    """Return a phrase for each output."""
    return [_finding(row) for row in outputs.itertuples()]


def verdict(outputs: pd.DataFrame) -> str:
    leaky = int(outputs["looks_ahead"].sum())
    if leaky:
        return (
            f"Later values reach {leaky:,} of {words.count(len(outputs), 'output')}. A score that "
            "rests on any of those cannot be had in service."
        )
    if outputs["random"].any():
        return (
            "No look-ahead was found, but the function is random, and a small one could hide in "
            "its noise. Give it a fixed seed and audit it again."
        )
    return "No output was found to depend on later values."


def summary(name: str, outputs: pd.DataFrame) -> str:
    table = terminal.table(_columns(outputs), left=2)
    return terminal.text(f"Audit of {name}", table, verdict(outputs))


def page(name: str, outputs: pd.DataFrame) -> Page:
    table = Table(_METHOD, pd.DataFrame(_columns(outputs)))
    return Page(f"Audit of {name}", [verdict(outputs)], [], [Section("Each output", [table])])


def _columns(outputs: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "Output": list(outputs["output"]),
        "Finding": [words.capital(text) for text in outputs["finding"]],
    }


def _finding(row: Any) -> str:
    if row.looks_ahead:
        distance = f"up to {words.count(row.steps_ahead, 'step')} ahead"
        reach = "the whole series" if row.whole_series else distance
        return f"reads {reach}{', at gaps only' * row.only_at_gaps}"
    if row.random:
        return "random, with no look-ahead larger than its noise"
    if row.changes_with_length:
        return "reads no later value, but changes as the record grows"
    return "causal"
