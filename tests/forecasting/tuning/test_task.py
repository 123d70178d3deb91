import numpy as np
import pytest
from forecasting.tuning.planted import planted

import hyeto
from hyeto.core.space import Real
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.features.inputs import input_of
from hyeto.features.table import Table
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.models import Model
from hyeto.forecasting.recipe import Request
from hyeto.forecasting.tuning.folds import Folds
from hyeto.forecasting.tuning.journal import Journal
from hyeto.forecasting.tuning.task import Task
from hyeto.optimize.evaluation import Outcome
from hyeto.optimize.trials import Candidate, settings_at


def task_of(model, table=None):
    table = planted(240, 4) if table is None else table
    recipe = hyeto.Recipe(model=model, forecast=Request(lead=2))
    return Task.of(recipe, Folds.of(hyeto.read(table), Model(model, recipe)))


def features_of(task, candidate):
    inputs = Model("", task.recipe_of(candidate)).inputs
    table = inputs.table(task.folds.strands[0].history, task.folds.target, 200, "natural")
    return [column for column in table.columns if column.variable != "season"]


@pytest.mark.parametrize("model", sorted(MODELS.keys() - {"climatology", "persistence"}))
def test_both_ends_of_every_space_are_valid_recipes(model):
    task = task_of(f"modwt+{model}")
    for share in 0, 1:
        settings = settings_at(task.space, [share] * len(task.space))
        assert task.recipe_of(Candidate(settings, ("x0",))).parts()[0].settings["level"] in (1, 6)
    assert task.recipe_of(task.default).to_toml() == task.recipe.to_toml()


def test_settings_in_the_spec_stay_fixed():
    assert list(task_of("modwt(level=2)+linear").space) == ["modwt.wavelet", "linear.ridge"]


@pytest.mark.parametrize("level", [1, 4])
def test_chosen_inputs_survive_a_change_of_level(level):
    chosen = ("rain[t-2]", "rain_components", "x1")
    columns = features_of(task_of("modwt+linear"), Candidate({"modwt.level": level}, chosen))
    assert set(map(input_of, columns)) == set(chosen)
    assert len({column.component for column in columns} - {None}) == level + 1


def test_a_sum_of_components_always_keeps_them():
    task = task_of("modwt(mode=sum,level=1)+linear")
    assert task.default.inputs == ("x0", "x1", "x2", "x3")
    columns = features_of(task, Candidate({}, ("x1",)))
    assert set(map(input_of, columns)) == {"rain_components", "x1"}


def test_any_variable_of_a_wide_table_can_be_chosen():
    task = task_of("linear", planted(240))
    assert len(task.variables) == 30
    for name in task.variables:
        assert {column.variable for column in features_of(task, Candidate({}, (name,)))} == {name}


def test_the_search_never_sees_the_checking_fold():
    table = planted(240, 4)
    task = task_of("modwt+linear", table)
    last_seen = task.folds.strands[0].ends[-2]
    before = task.fitness(task.default), task.suggestions()
    table.loc[last_seen + 1 :, ["rain_mm", "x0"]] *= 1.7
    task = task_of("modwt+linear", table)
    assert (task.fitness(task.default), task.suggestions()) == before


def test_climatology_has_no_skill_on_the_search_folds():
    losses = task_of("linear").folds.losses(hyeto.Recipe(model="climatology"))
    assert np.nanmean(losses) == pytest.approx(1)


def test_what_is_kept_between_candidates_is_bounded():
    task = task_of("modwt(wavelet=haar)+linear")
    for level in range(1, 5):
        task.fitness(Candidate({"modwt.level": level}, ("x0",)))
    assert not any(isinstance(kept, Table) for kept in task.folds.strands[0].history._kept.values())
    # Components are kept, being slow to make, so their settings must take only a few values.
    spaces = [entry.space.values() for entry in DECOMPOSITIONS.values()]
    assert not any(isinstance(setting, Real) for space in spaces for setting in space)


def test_a_journal_survives_a_torn_line(tmp_path):
    journal, failed = Journal.open(tmp_path, {"data": "a"}), Outcome(np.inf, 0.1, "no\ngood")
    journal.keep(Candidate({"n": 1}), Outcome(0.1 + 0.2))
    journal.keep(Candidate({"n": 2}), Outcome(2.0))
    journal.path.write_bytes(journal.path.read_bytes()[:-4])
    journal.keep(Candidate({"n": 3}), failed)
    assert Journal.open(tmp_path, {"data": "a"}).outcomes() == {
        Candidate({"n": 1}).key: Outcome(0.1 + 0.2),
        Candidate({"n": 3}).key: failed,
    }
