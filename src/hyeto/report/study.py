"""The report of `hyeto study`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from hyeto.forecasting.protocols import CAUSAL, CLIMATOLOGY
from hyeto.records.record import Record
from hyeto.report import study_words, words
from hyeto.report.charts.axes import in_percent, named_rows
from hyeto.report.charts.record import autocorrelation
from hyeto.report.findings import record_section
from hyeto.report.page import Block, Chart, Page, Section, Table
from hyeto.report.scores import WHAT_SKILL_IS
from hyeto.report.stations import renamed, titled
from hyeto.report.study_words import METRICS, REPORTED, Paper
from hyeto.report.style import BLUE, GREY, INK, ORANGE, WIDE

_MOST_SECTIONS = 6
_FLOOR = -0.5
_JUDGING = (
    "A claim held if its whole 95% interval is on its side, and is contradicted if it is all on "
    "the other. Otherwise it is not shown, which does not make it false. Forecasts are judged on "
    "the test years at the nearest lead, by resampling blocks of dates. Optimizers are judged by "
    "the best fitness of their runs, in the training years. One claim in twenty may be settled "
    "by luck. Those against climatology, random search and other controls are hyeto's additions."
)
_ON_THE_NORMAL = (
    "Every model starts from usual values that follow a changing climate, as climatology does not. "
    "The drifting normal is those values alone, so only a gain over it is the model's own."
)
_PROTOCOLS = {
    "causal": "knows only the past, and is the result",
    "whole-series": "decomposes the test years along with the rest",
    "shuffled": "learns from steps on both sides of those scored",
    "picked-on-test": "keeps the settings that score best on the test years",
    "monthly-means": "scores the twelve calendar months' means, which climatology also knows",
    "reported": "is the paper's figure, on its own data",
}


def study_page(
    name: str,
    paper: Paper,
    record: Record,
    test_from: pd.Timestamp,
    tables: Mapping[str, pd.DataFrame],
    pages: Mapping[str, Page],
    verdicts: Sequence[str],
    notes: Sequence[str],
) -> Page:
    """Return the claims, the scores under each protocol, and then each part's own figures."""
    claims = pd.DataFrame(study_words.claim_columns(tables["claims"]))
    sections = [
        Section("The claims", [_JUDGING, Table("Each claim, under the honest protocol.", claims)]),
        _protocols(tables["scores"], paper.metric),
        *([_anova(tables["anova"])] if "anova" in tables else []),
        *([_settings(tables["settings"])] if "settings" in tables else []),
        *(section for part, page in pages.items() for section in _part(part, page, record)),
        Section("What past rain says of the next", [autocorrelation(record)], folded=True),
        record_section(record),
    ]
    span = words.period(test_from, record.dates[-1], record.step)
    subtitle = f"After {paper.credit}. Tested on {span}."
    return Page(titled(f"The {name} study", record.stations), verdicts, notes, sections, subtitle)


def _protocols(scores: pd.DataFrame, metric: str) -> Section:
    used = " ".join(scores["protocol"].unique())
    meanings = "; ".join(f"{name} {text}" for name, text in _PROTOCOLS.items() if name in used)
    shown = pd.DataFrame(study_words.score_columns(scores, metric))
    blocks: list[Block] = [
        f"Of the protocols, {meanings}.",
        _score_chart(study_words.nearest_means(scores, metric), METRICS[metric]),
        WHAT_SKILL_IS,
        *([_ON_THE_NORMAL] if (scores["model"] == study_words.NORMAL).any() else []),
        Table("The nearest lead, averaged over stations. scores.csv has every lead.", shown),
    ]
    return Section("Scored honestly, and as the paper did", blocks)


def _score_chart(means: pd.DataFrame, metric: str) -> Chart:
    # A part that ran at fewer stations cannot be set beside the rest.
    alike = (means["stations"] == means["stations"].max()) | (means["protocol"] == REPORTED)
    data = means[alike].dropna(subset="score").drop_duplicates(["model", "protocol"])
    colours = {CAUSAL: BLUE, CLIMATOLOGY: GREY, REPORTED: INK}

    def draw() -> Figure:
        figure, axes = named_rows(["model"] * len(data), f"{metric}: 1 is perfect")
        figure.set_figwidth(WIDE)
        axes.set_yticks(range(len(data)), [words.label(name, 48, 1) for name in data["model"]])
        ends = data["score"].clip(lower=_FLOOR)
        axes.barh(
            range(len(data)), ends, 0.62, color=[colours.get(p, ORANGE) for p in data.protocol]
        )
        for row, (score, protocol) in enumerate(zip(data["score"], data["protocol"], strict=True)):
            text = f"{words.number(score)} {protocol}"
            axes.text(max(score, 0) + 0.02, row, text, va="center", fontsize="small")
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xticks([_FLOOR, 0, 0.5, 1])
        axes.set_xlim(min(ends.min(), 0) - 0.02, 1.75)
        return figure

    caption = (
        "Blue is the result. Orange is scored in the paper's way, and black is the paper's own."
    )
    return Chart("protocols", caption, draw, data, "The score under each protocol")


def _anova(anova: pd.DataFrame) -> Section:
    def draw() -> Figure:
        figure, axes = named_rows(list(anova["source"]), "Share of the forecasts' variance")
        axes.barh(range(len(anova)), anova["share_of_forecasts"], 0.62, color=BLUE)
        in_percent(axes.xaxis)
        return figure

    inputs, settings, _ = anova["levels"]
    how = (
        f"The searches disagree on the best model. {inputs} of their sets of inputs were crossed "
        f"with {settings} of their settings, and a two-way ANOVA split the spread of the test "
        "years' forecasts. The shares describe these few answers, and others would give others."
    )
    shown = {
        "Source": list(map(words.capital, anova["source"])),
        "Of the forecasts": list(map(words.percent, anova["share_of_forecasts"])),
        "Of their RMSE": list(map(words.percent, anova["share_of_rmse"])),
    }
    caption = "The interaction is what depends on which inputs meet which settings."
    chart = Chart("anova", caption, draw, anova, "Where the forecasts' spread comes from")
    table = Table("Shares of the variance.", pd.DataFrame(shown))
    return Section("Uncertainty from inputs and from settings", [how, chart, table])


def _settings(settings: pd.DataFrame) -> Section:
    shown = {
        "Picked on": list(settings["picked_on"]),
        "Setting": list(settings["setting"]),
        "Value": [f"{value:g}" for value in settings["value"]],
        "NSE": [words.number(score, 3) for score in settings["score"]],
        "Kept?": ["Yes" if kept else "" for kept in settings["kept"]],
    }
    caption = (
        "The honest search scores each month of the last training years. The paper's scores the "
        "twelve monthly means of the test years."
    )
    return Section("One setting at a time", [Table(caption, pd.DataFrame(shown))], folded=True)


def _part(part: str, page: Page, record: Record) -> Iterator[Section]:
    """Yield the main sections of a workflow's own report; of a network, the first station's."""
    left_out = (record_section(record).title, *(f"{name}: " for name in record.stations[1:]))
    kept = [
        section
        for section in page.sections
        if not section.title.startswith(left_out)
        and not (section.folded and "closer look" in section.title)
        and section.title != "The recipe"
    ]
    for section in kept[:_MOST_SECTIONS]:
        yield replace(renamed(section, part), title=f"{part}. {section.title}", folded=True)
