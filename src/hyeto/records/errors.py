"""What is said of a file that cannot be read at all."""

from hyeto.core.errors import InputError


class NoTableError(InputError):
    """A file or sheet has no dated rows, like the notes and summaries that come with a record."""


def damaged(source: str, cause: Exception) -> InputError:
    return InputError(f"{source}: the file cannot be opened ({cause}). Save or download it again.")
