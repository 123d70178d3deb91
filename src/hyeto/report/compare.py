"""The report of `hyeto compare`."""

from collections.abc import Sequence

import pandas as pd

from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts import agreement, calibration, residuals, series, skill
from hyeto.report.charts.rows import CLIMATOLOGY
from hyeto.report.findings import record_section
from hyeto.report.page import Block, Page, Section, Table
from hyeto.report.scores import WHAT_SKILL_IS, gain_rule, metric_tables, skill_columns
from hyeto.report.stations import by_station, renamed, titled, where
from hyeto.report.verdict import network_verdicts, tally_of

_MOST_EXAMINED = 3
_SIGNIFICANCE = 0.05


def compare_page(
    record: Record,
    scores: pd.DataFrame,
    hindcast: pd.DataFrame,
    importance: pd.DataFrame,
    tests: pd.DataFrame,
    *,
    verdicts: Sequence[str],
    notes: Sequence[str],
    wet_mm: float,
) -> Page:
    """Return the verdict, the leaderboard, the diagnostic plots and every score."""
    stations, step = list(scores["station"].unique()), record.step
    lead = int(scores["lead"].min())
    ahead = f"{words.count(lead, step)} ahead"
    examined = _MOST_EXAMINED if len(stations) == 1 else 1

    def sections_of(station: str) -> list[Section]:
        own = where(scores, station=station)
        board = skill.ranked(where(own, lead=lead))
        tested = where(hindcast, lead=lead, station=station)
        tested = tested if tested.empty else tested.dropna(subset=["observed_mm", "point_mm"])
        if tested.empty:
            return [Section("Leaderboard", ["The test years hold no readings to score against."])]
        sections = [
            _leaderboard(own, board, where(tests, station=station, lead=lead), ahead, step),
            _side_by_side(board, tested, ahead),
        ]
        models = [model for model in board["model"] if (tested["model"] == model).any()]
        models = [model for model in models if model != CLIMATOLOGY] or models
        for place, model in enumerate(models[:examined]):
            inputs = where(importance, station=station, model=model)
            blocks = _close_look(where(tested, model=model), inputs, wet_mm)
            title = f"A closer look at {model}, {ahead}"
            sections.append(renamed(Section(title, blocks, folded=place > 0), model))
        tables = metric_tables(board, "model", "Model")
        return [*sections, Section(f"Every score, {ahead}", tables, folded=True)]

    def overview() -> Section:
        from hyeto.report.charts import maps  # A lone gauge is spared loading shapely and pyproj.

        nearest = where(scores, lead=lead)
        means = skill.ranked(tally_of(nearest))
        overall = {
            "Model": list(means.index),
            "Mean skill": [words.percent(value, 1) for value in means["skill"]],
            "Stations where it beats climatology": list(means["beats"]),
        }
        best = skill.ranked(nearest).drop_duplicates("station").sort_index()
        winners = {"Station": list(best["station"]), "Best model": list(best["model"])}
        return Section(
            f"All stations, {ahead}",
            [
                *maps.skill_maps(record, scores),
                WHAT_SKILL_IS,
                Table("The models over all stations.", pd.DataFrame(overall)),
                Table(
                    f"The best at each station. {gain_rule(best)}",
                    pd.DataFrame(winners | skill_columns(best)),
                    sortable=True,
                ),
            ],
        )

    subtitle = words.count(scores["model"].nunique(), "model")
    if not hindcast.empty:
        span = words.period(hindcast["date"].min(), record.dates[-1], step)
        subtitle += f", tested on {span}, which none of them had seen"
    sections = [*by_station(stations, sections_of, overview), record_section(record)]
    verdicts = [*network_verdicts(scores, step), *verdicts]
    return Page(titled("Rain models compared", stations), verdicts, notes, sections, f"{subtitle}.")


def _leaderboard(
    scores: pd.DataFrame, board: pd.DataFrame, tests: pd.DataFrame, ahead: str, step: str
) -> Section:
    shown = pd.DataFrame({"Model": list(board["model"])} | skill_columns(board))
    shown.loc[shown["Model"] == CLIMATOLOGY, ["95% interval", "Beats climatology?"]] = ""
    blocks: list[Block] = [
        WHAT_SKILL_IS,
        Table(f"Skill {ahead}. {gain_rule(board)}", shown),
    ]
    blocks.append(skill.leaderboard(board))
    if scores["lead"].nunique() > 1:
        blocks.append(skill.skill_by_lead(scores, step=step))
    if not tests.empty:
        blocks += _differences(tests, list(board["model"]), ahead)
    return Section("Leaderboard", blocks)


def _differences(tests: pd.DataFrame, models: list[str], ahead: str) -> list[Block]:
    """Set the leader against each other model, whichever way round the pair was tested."""
    leader = models[0]
    turned = tests.assign(
        model=tests["against"], against=tests["model"], statistic=-tests["statistic"]
    )
    pairs = where(pd.concat([tests, turned]), model=leader).drop_duplicates("against")
    pairs = pairs.set_index("against").reindex(models[1:]).dropna(subset="p_value")
    clear = pairs["p_value"] < _SIGNIFICANCE
    shown = {
        "Against": list(pairs.index),
        "The leader is": [
            "Too close to call" if not sure else "Better" if statistic < 0 else "Worse"
            for sure, statistic in zip(clear, pairs["statistic"], strict=True)
        ],
        "Statistic": [words.number(value) for value in pairs["statistic"]],
        "p": [words.p_value(p) for p in pairs["p_value"]],
    }
    caption = (
        f"Is the leader, {leader}, really ahead? Diebold-Mariano tests, {ahead}: a p below "
        f"{_SIGNIFICANCE} means that luck seldom gives so large a difference. With many models, "
        "one in twenty passes by luck all the same."
    )
    return [] if pairs.empty else [Table(caption, pd.DataFrame(shown))]


def _side_by_side(board: pd.DataFrame, tested: pd.DataFrame, ahead: str) -> Section:
    blocks: list[Block] = [
        "These figures judge each model's single-number forecast, as research papers do.",
        agreement.taylor_diagram(tested),
        agreement.box_plot(tested),
        agreement.error_classes(tested),
    ]
    if "train_nse" in board:
        blocks.append(skill.training_and_test(board))
    return Section(f"Side by side, {ahead}", blocks)


def _close_look(tested: pd.DataFrame, importance: pd.DataFrame, wet_mm: float) -> list[Block]:
    blocks: list[Block] = [
        series.hindcast_series(tested),
        calibration.reliability_diagram(tested, wet_mm),
        calibration.pit_histogram(tested),
        residuals.heat_scatter(tested),
        agreement.monthly_means(tested),
        residuals.residual_plot(tested),
        residuals.residual_plot(tested, absolute=True),
        residuals.qq_plot(tested),
    ]
    if not importance.empty and importance["importance"].notna().any():
        blocks.append(skill.input_importance(importance))
    return blocks
