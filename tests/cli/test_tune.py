import subprocess
import sys
import time
from pathlib import Path

from forecasting.tuning.planted import planted


def test_a_killed_search_ends_as_an_unbroken_one(run):
    planted(360, 4).to_csv("gauge.csv", index=False)
    command = "tune gauge.csv --model elm --optimizer gm-opa --budget 60 --jobs 1 --no-report"
    command = [*command.split(), "--out"]
    journal = Path("broken/trials.journal")
    with subprocess.Popen([sys.executable, "-m", "hyeto", *command, "broken"]) as process:
        while process.poll() is None:
            if journal.exists() and journal.read_bytes().count(b"\n") > 5:
                process.kill()
            time.sleep(0.01)
    assert [path.name for path in Path("broken").iterdir()] == [journal.name]

    assert run(*command, "broken").status == run(*command, "whole").status == 0
    broken, whole = (
        {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        for folder in ("broken", "whole")
    )
    assert broken == whole
    assert whole["trials.csv"].count(b"\n") == 61
    assert {"recipe.toml", "scores.csv"} < whole.keys()
