"""Writing results: whole or not at all, and never over an input."""

import filecmp
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from hyeto.core.errors import InputError

_STAGING = ".writing-"
_ABANDONED_AFTER_S = 3600

Content = bytes | Iterable[bytes]
"""A file whole, or in parts that need not all be in memory at once."""


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, before the work that would go into it."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with tempfile.TemporaryFile(dir=nearest):
            pass
    except OSError as cause:
        raise _unwritable(folder, cause) from None


def write_files(
    folder: Path,
    files: Mapping[str, Content],
    *,
    inputs: Iterable[Path] = (),
    stale: Iterable[str] = (),
    always: Iterable[str] = (),
) -> list[Path]:
    """Write all the files, or leave the folder as it was.

    `stale` names files that an earlier run may have left, which would pass for part of this one.
    They are deleted only if they were written together with the files that such a run `always`
    writes. A run gives all its files one time of change, which is how that is known.
    """
    inputs = [path for path in inputs if path.exists()]

    def is_input(path: Path) -> bool:
        return path.exists() and any(map(path.samefile, inputs))

    try:
        folder.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(folder)
        left_over, now = _written_with(folder, always, set(stale) - set(files)), time.time_ns()
        with tempfile.TemporaryDirectory(dir=folder, prefix=_STAGING) as staging:
            drafts = {}
            for number, (name, content) in enumerate(files.items()):
                target, draft = folder / name, Path(staging, str(number))
                _write(draft, content)
                with suppress(OSError):  # Some network drives do not allow it.
                    os.utime(draft, ns=(now, now))
                if target.is_dir():
                    raise _refused(target, "a folder and cannot be replaced")
                if not is_input(target):
                    drafts[target] = draft
                # A recipe rerun into its own folder comes out the same, and is left alone.
                elif not filecmp.cmp(draft, target, shallow=False):
                    raise _refused(target, "an input and would be replaced")
            for target in drafts:
                target.parent.mkdir(exist_ok=True)
            for target, draft in drafts.items():
                draft.replace(target)
    except OSError as cause:
        raise _unwritable(folder, cause) from None
    for path in left_over:
        with suppress(OSError):
            if not is_input(path):
                path.unlink()
    return list(drafts)


def _written_with(folder: Path, names: Iterable[str], others: Iterable[str]) -> list[Path]:
    """Return those of the other files that are unchanged since one run wrote all the named ones."""

    def changed(name: str) -> int | None:
        return (folder / name).stat().st_mtime_ns if (folder / name).is_file() else None

    times = set(map(changed, names))
    if len(times) != 1 or None in times:
        return []
    return [folder / name for name in others if changed(name) in times]


def _clear_abandoned(folder: Path) -> None:
    """Delete the drafts of runs that were killed. Recent ones may belong to a run under way."""
    for staging in folder.glob(f"{_STAGING}*"):
        with suppress(OSError):
            if time.time() - staging.stat().st_mtime > _ABANDONED_AFTER_S:
                shutil.rmtree(staging)


def _write(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())


def _refused(target: Path, what: str) -> InputError:
    return InputError(f"{target} is {what}. Choose another --out.")


def _unwritable(folder: Path, cause: OSError) -> InputError:
    return InputError(f"Cannot write to {folder}: {cause.strerror}. Choose another --out.")
