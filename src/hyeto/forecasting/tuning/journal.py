"""Finished trials, written down as they end so that a stopped search can resume."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hyeto.core.errors import InputError
from hyeto.core.output import write_files
from hyeto.optimize.evaluation import Outcome
from hyeto.optimize.trials import Candidate

NAME = "trials.journal"


@dataclass(frozen=True)
class Journal:
    """A file of JSON lines: what the scores depend on, and then a line per candidate."""

    path: Path

    @classmethod
    def open(cls, folder: Path, depends_on: dict[str, str]) -> Self:
        """Start a journal, or take up the one there if everything it depends on is the same."""
        path = folder / NAME
        if not path.is_file():
            write_files(folder, {NAME: json.dumps(depends_on).encode()})
        stored: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError), path.open("rb") as file:
            stored = dict(json.loads(file.readline()))
        if changed := [name for name, value in depends_on.items() if stored.get(name) != value]:
            cause = f"the {changed[0]} changed after it began" if stored else "it cannot be read"
            raise InputError(
                f"{path}: cannot resume this unfinished search, because {cause}. "
                "Delete the file to start afresh, or choose another --out."
            )
        return cls(path)

    def close(self) -> None:
        """Delete the journal of a search that has ended."""
        self.path.unlink(missing_ok=True)

    def outcomes(self) -> dict[str, Outcome]:
        """Return the outcomes by candidate. A line that a kill cut short is passed over."""
        outcomes = {}
        for line in self.path.read_bytes().splitlines()[1:]:
            with suppress(ValueError, TypeError):
                key, score, seconds, failure = json.loads(line)
                outcomes[key] = Outcome(float(score), float(seconds), str(failure))
        return outcomes

    def keep(self, candidate: Candidate, outcome: Outcome) -> None:
        # The newline comes first, to close any line that was cut short.
        try:
            with self.path.open("ab", buffering=0) as file:
                file.write(b"\n" + json.dumps([candidate.key, *outcome]).encode())
        except OSError as cause:
            raise InputError(
                f"Cannot write to {self.path}: {cause.strerror}. Correct that and run it again."
            ) from None
