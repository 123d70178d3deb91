"""The report of `hyeto tune`."""

from collections.abc import Sequence

import pandas as pd

from hyeto.core.space import Integer
from hyeto.forecasting.recipe import Recipe
from hyeto.forecasting.tuning.decision import SIGNIFICANCE, Decision
from hyeto.forecasting.tuning.tables import Searches
from hyeto.records.record import Record
from hyeto.report import tune_words, words
from hyeto.report.charts import searches as tune_charts
from hyeto.report.charts import skill
from hyeto.report.findings import record_section
from hyeto.report.page import Block, Listing, Page, Section, Table
from hyeto.report.scores import WHAT_SKILL_IS, gain_rule, skill_columns
from hyeto.report.stations import titled

_HOW = (
    "Each candidate was fitted on earlier training years and scored on later ones. Its fitness is "
    "1 minus that skill, plus a small cost for each input, so lower is better. The last fifth of "
    "the training years was kept back to check the winner, and the test years played no part."
)


def tune_page(
    record: Record,
    scores: pd.DataFrame,
    searches: Searches,
    decision: Decision,
    recipe: Recipe,
    *,
    verdicts: Sequence[str],
    notes: Sequence[str],
) -> Page:
    """Return whether tuning helped, what it chose, and how the search went."""
    trials, space = searches.trials, searches.task.space
    varied = {**space, "n_inputs": Integer(1, len(searches.task.default.inputs))}
    against = [
        tune_charts.score_against(trials, name, values)
        for name, values in varied.items()
        if trials[name].nunique(dropna=False) > 1
    ]
    saved = Listing("recipe.toml: give it to forecast or compare with --recipe.", recipe.to_toml())
    sections = [
        _on_the_test_years(scores, record.step),
        _search(searches, decision),
        *([_optimizers(searches)] if len(searches.runs) > 1 else []),
        *([Section("Skill against each setting", against)] if against else []),
        Section("The recipe", [saved], folded=True),
        record_section(record),
    ]
    seen = words.period(record.dates[0], pd.Timestamp(recipe.tuned_until), record.step)
    subtitle = f"{words.count(len(trials), 'evaluation')}, on {seen}."
    title = titled(f"Tuning {recipe.model}", scores["station"].unique())
    return Page(title, verdicts, notes, sections, subtitle)


def _on_the_test_years(scores: pd.DataFrame, step: str) -> Section:
    rows = scores[scores["model"] != "climatology"]
    several = rows["station"].nunique() > 1
    rows = rows[rows["lead"] <= (1 if several else 3)]
    rows = rows.sort_values(["station", "lead"], kind="stable")
    shown = {"Station": list(rows["station"])} if several else {}
    shown |= {"Ahead": [words.count(lead, step) for lead in rows["lead"]]}
    shown |= {"Model": list(rows["model"])} | skill_columns(rows)
    caption = f"Tuned is the recipe, so it equals default if the defaults stay. {gain_rule(rows)}"
    blocks: list[Block] = [WHAT_SKILL_IS, Table(caption, pd.DataFrame(shown))]
    if not several and scores["lead"].nunique() > 1:
        blocks.append(skill.skill_by_lead(scores, step=step))
    return Section("On the test years", blocks)


def _search(searches: Searches, decision: Decision) -> Section:
    task = searches.task
    candidates = {"Default": task.default, "Best found": decision.best, "Recipe": decision.chosen}
    shown = {"Setting": [*task.space, "Inputs"]} | {
        header: [
            *(tune_words.setting(candidate.settings[name]) for name in task.space),
            "all" if candidate.inputs == task.default.inputs else ", ".join(candidate.inputs),
        ]
        for header, candidate in candidates.items()
    }
    blocks: list[Block] = [
        _HOW,
        Table("What the search found, and what the recipe holds.", pd.DataFrame(shown)),
        tune_charts.convergence(searches.trials),
    ]
    if searches.trials["inputs"].nunique() > 1:
        blocks.append(tune_charts.input_shares(searches.inputs(decision.chosen.inputs)))
    return Section("The search", blocks)


def _optimizers(searches: Searches) -> Section:
    order, summary = list(searches.optimizers["optimizer"]), tune_words.ranking(searches.optimizers)
    blocks: list[Block] = [Table("Each optimizer's runs, the best first.", pd.DataFrame(summary))]
    if searches.winners["repeat"].max() == 1:
        blocks.append("One run each cannot tell method from luck. Add --repeats 10 for tests.")
        return Section("The optimizers compared", blocks)
    anova, pairs = searches.tests.iloc[0], searches.tests.iloc[1:]
    if pd.notna(anova["p_value"]):
        differ = "differ" if anova["p_value"] < SIGNIFICANCE else "do not clearly differ"
        blocks.append(
            f"By one-way ANOVA, the optimizers {differ}: F is {words.number(anova['statistic'])} "
            f"and p is {words.p_value(anova['p_value'])}."
        )
    shown = {
        "Optimizer": list(pairs["optimizer"]),
        "Against": list(pairs["against"]),
        "U": [words.number(value, 1) for value in pairs["statistic"]],
        "p": [words.p_value(p) for p in pairs["p_value"]],
        "p after Holm": [words.p_value(p) for p in pairs["p_holm"]],
        "Clearly differ?": ["Yes" if p < SIGNIFICANCE else "No" for p in pairs["p_holm"]],
    }
    caption = (
        "Wilcoxon's rank-sum tests, with Holm's correction for the number of pairs. They measure "
        "the searches' own randomness, not whether the forecasts differ."
    )
    blocks += [
        Table(caption, pd.DataFrame(shown)),
        tune_charts.box_plots(searches.winners, order),
        tune_charts.heat_map(searches.winners, order),
    ]
    return Section("The optimizers compared", blocks)
