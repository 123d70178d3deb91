import re
import shlex
import shutil
from pathlib import Path

import pytest

import hyeto
from hyeto.cli import main
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.forecasting.catalog import MODELS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_tutorial_runs_and_says_what_it_promises(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    copying, *commands = "".join(blocks("tutorial.md", "sh")).splitlines()
    for name in re.findall(r"hyeto example (\w+)", copying):
        shutil.copy(hyeto.example(name), ".")
    for command in commands:
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command)[1:])
        assert stop.value.code == 0, command
    printed = capsys.readouterr().out
    assert "Better than climatology 1 day ahead" in printed
    assert "No better than climatology" in printed
    assert {"checked", "tomorrow", "compared", "tuned"} <= {
        path.name for path in tmp_path.iterdir()
    }


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(*blocks("forecasting.md", "python"), names)
    assert set(names["result"].scores["model"]) == {"mine", "gmdh", "climatology"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_page_method_and_public_name_is_listed():
    readme, models, api = (
        (ROOT / name).read_text() for name in ("README.md", "docs/models.md", "docs/python.md")
    )
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [name for name in [*MODELS, *DECOMPOSITIONS] if f"`{name}" not in models] == []
    assert [name for name in dir(hyeto) if name[0] != "_" and f"`{name}" not in api] == []
