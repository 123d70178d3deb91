"""The report of `hyeto study`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from hyeto.forecasting.protocols import CAUSAL, RUN_CAUSALLY, WHOLE_SERIES
from hyeto.records.record import Record
from hyeto.report import study_words, words
from hyeto.report.charts import studies as charts
from hyeto.report.charts.agreement import taylor_diagram
from hyeto.report.charts.downscaling import projected_change
from hyeto.report.charts.record import autocorrelation
from hyeto.report.findings import record_section
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.scores import WHAT_SKILL_IS
from hyeto.report.stations import MOST_CHARTED, renamed, where
from hyeto.report.study_words import METRICS, Study

_MOST_SECTIONS = 6
_JUDGING = (
    "A claim held if its whole 95% interval is on its side, and is contradicted if it is all on "
    "the other. Otherwise, or if the difference is under a tenth of a point of skill, it is not "
    "shown, which does not make it false. Forecasts are judged on the test years at the nearest "
    "lead, by resampling blocks of dates. Optimizers are judged by the best fitness of their runs, "
    "in the training years. One claim in twenty may be settled by luck. Those against climatology, "
    "random search and other controls are hyeto's additions."
)
_ON_THE_NORMAL = (
    "Every model starts from usual values that follow a changing climate, as climatology does not. "
    "The drifting normal is those values alone, so only a gain over it is the model's own."
)
_PROTOCOLS = {
    CAUSAL: "knows only the past, and is the result",
    WHOLE_SERIES: "decomposes the test years along with the rest",
    RUN_CAUSALLY: "runs that model on the past alone",
    study_words.SHUFFLED_FOLDS: "learns from steps on both sides of those scored",
    study_words.PICKED_ON_FOLDS: "also reports a search's winner on the folds that picked it",
    study_words.SHUFFLED_ROWS: "scores a random fifth of the rows, with any stations pooled",
    study_words.ROWS_BY_DATE: "scores the test years' rows instead",
    study_words.PICKED_ON_TEST: "keeps the settings that score best on the test years",
    study_words.MONTHLY_MEANS: "scores the twelve months' means, which climatology also knows",
    study_words.REPORTED: "is the paper's figure, on its own data",
}


def study_page(
    study: Study, pages: Mapping[str, Page], mapped: Record | None, hindcast: pd.DataFrame | None
) -> Page:
    """Return the claims, the scores under each protocol, and then each part's own figures.

    `mapped` has the places of any maps, and `hindcast` the test of the paper's models.
    """
    tables, record = study.tables, study.record
    claims = pd.DataFrame(study_words.claim_columns(tables["claims"]))
    own = {"folds": _folds, "anova": _anova, "projection": _projection, "settings": _settings}
    sections = [
        Section("The claims", [_JUDGING, Table("Each claim, under the honest protocol.", claims)]),
        _protocols(tables["scores"], study.paper.metric),
        *(section(tables[stem]) for stem, section in own.items() if stem in tables),
        *([] if hindcast is None else _by_lead(study, hindcast)),
        *([_maps(mapped, tables["places"])] if mapped else []),
        *(section for part, page in pages.items() for section in _part(part, page, record)),
        Section("What past rain says of the next", [autocorrelation(record)], folded=True),
        record_section(record),
    ]
    span = words.period(study.test_from, record.dates[-1], record.step)
    subtitle = f"After {study.paper.credit}. Tested on {span}."
    return Page(study.title, study_words.verdicts(study), study.notes, sections, subtitle)


def _protocols(scores: pd.DataFrame, metric: str) -> Section:
    used = " ".join(scores["protocol"].unique())
    meanings = "; ".join(f"{name} {text}" for name, text in _PROTOCOLS.items() if name in used)
    shown = pd.DataFrame(study_words.score_columns(scores, metric))
    blocks: list[Block] = [
        f"Of the protocols, {meanings}.",
        charts.protocol_bars(study_words.nearest_means(scores, metric), METRICS[metric]),
        WHAT_SKILL_IS,
        *([_ON_THE_NORMAL] if (scores["model"] == study_words.NORMAL).any() else []),
        Table("The nearest lead, averaged over stations. scores.csv has every lead.", shown),
    ]
    return Section("Scored honestly, and as the paper did", blocks)


def _by_lead(study: Study, hindcast: pd.DataFrame) -> Iterator[Section]:
    """Yield a Taylor diagram for each lead that the paper reports, if it reports several."""
    known = hindcast.dropna(subset="observed_mm")
    leads = sorted({lead for _, lead, _ in study.paper.reported if lead})
    if len(leads) > 1 and len(known):
        station = known["station"].iloc[0]
        diagrams = [
            replace(
                taylor_diagram(known, station=station, lead=lead),
                name=f"taylor-lead-{lead}",
                title=words.ahead([lead], study.record.step),
            )
            for lead in leads
        ]
        yield Section(f"Taylor diagrams by lead, at {station}", diagrams, folded=True)


def _folds(folds: pd.DataFrame) -> Section:
    kept = folds.loc[folds["kept"], "folds"].iloc[0]
    how = (
        "As in the paper, the first optimizer picked the inputs and settings with the least RMSE "
        f"on K shuffled folds, and K = {kept} scored best. The folds were dealt from the training "
        "years, so the test years can judge each winner honestly."
    )
    return Section("The search on shuffled folds", [how, charts.score_by_folds(folds)])


def _maps(mapped: Record, places: pd.DataFrame) -> Section:
    nearest = where(places, lead=1).groupby("model", sort=False)[["rmse", "nse"]].mean()
    shown = {
        "Winner of": list(nearest.index),
        "RMSE (mm)": [words.number(rmse) for rmse in nearest["rmse"]],
        "NSE": [words.number(nse, 3) for nse in nearest["nse"]],
    }
    how = (
        "The best candidate of each optimizer was trained again at every place, with its "
        "neighbours' rain among the inputs. Its point forecast is scored on the test years. The "
        "searches judged the calibrated forecast, so a winner's point forecast can be poor."
    )
    table = Table("Means over the places. places.csv has each one.", pd.DataFrame(shown))
    maps = charts.rmse_map(mapped, places), charts.nse_map(mapped, places)
    return Section("Across the map", [how, *maps, table])


def _projection(projection: pd.DataFrame) -> Section:
    years = where(projection, month=0)
    shown = {
        "Station": list(years["station"]),
        "Run": list(years["run"]),
        "Years": list(years["years"]),
        "Change in mean": [words.percent(share, 1) for share in years["change"]],
        "Sampling noise": [words.percent(share, 1) for share in years["noise"]],
        "Outside training range": [words.percent(share) for share in years["outside_training"]],
    }
    caption = (
        f"{years['model'].iloc[0]}, trained on all the years and run on the climate model's "
        "fields. A change under twice the noise may be chance, and outside its training range the "
        "model is extrapolating. The link learnt from the past is assumed to hold in a new climate."
    )
    blocks: list[Block] = [Table(caption, pd.DataFrame(shown))]
    stations = projection["station"].unique()
    for station in stations[:MOST_CHARTED]:
        for _, rows in where(projection, station=station).groupby("scenario", sort=False):
            for chart in charts.projected_means(rows), projected_change(rows):
                named = replace(
                    chart, name=f"{chart.name}-{station}", title=f"{station}. {chart.title}"
                )
                blocks.append(named if len(stations) > 1 else chart)
    return Section("The projection", blocks)


def _anova(anova: pd.DataFrame) -> Section:
    inputs, settings, _ = anova["levels"]
    how = (
        f"The searches disagree on the best model. {inputs} of their sets of inputs were crossed "
        f"with {settings} of their settings, and a two-way ANOVA split the spread of the test "
        "years' point forecasts. The shares describe these few answers only."
    )
    shown = {
        "Source": list(map(words.capital, anova["source"])),
        "Of the forecasts": list(map(words.percent, anova["share_of_forecasts"])),
        "Of their RMSE": list(map(words.percent, anova["share_of_rmse"])),
    }
    chart = charts.variance_bars(anova)
    table = Table("Shares of the variance.", pd.DataFrame(shown))
    return Section("Uncertainty from inputs and from settings", [how, chart, table])


def _settings(settings: pd.DataFrame) -> Section:
    how = (
        "Each setting was tried in turn, and its best value kept for the next. The honest search "
        "scores each month of the last training years. The paper's scores the twelve monthly means "
        "of the test years."
    )
    tried = settings.groupby("setting", sort=False)
    return Section("One setting at a time", [how, *(charts.score_by_value(x) for _, x in tried)])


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
