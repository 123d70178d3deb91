"""Tables of named methods. The command line, the tuner, the docs and the tests all read them."""

import difflib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hyeto.core.errors import InputError
from hyeto.core.settings import checked
from hyeto.core.space import Space


@dataclass(frozen=True)
class Entry:
    """One method. `path` is `module:Class`, imported on first use so that listing stays quick.

    The class is a dataclass whose fields are its settings; `preset` overrides their defaults.
    """

    path: str
    summary: str
    space: Space = field(default_factory=dict)
    preset: Mapping[str, Any] = field(default_factory=dict)

    def load(self) -> Any:
        return pkgutil.resolve_name(self.path)


class Registry(dict[str, Entry]):
    """Entries by name. An unknown name is answered with the known ones."""

    def __init__(self, kind: str, entries: Mapping[str, Entry]) -> None:
        super().__init__(entries)
        self.kind = kind

    def __missing__(self, name: str) -> Entry:
        near = difflib.get_close_matches(name, self, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"There is no {self.kind} {name!r}.{hint} Choose from {', '.join(self)}.")

    def build(self, name: str, /, **settings: Any) -> Any:
        """Return the named method with these settings, checked."""
        entry = self[name]
        method = entry.load()
        return method(**checked(method, {**entry.preset, **settings}, name))
