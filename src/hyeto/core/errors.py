"""The errors that users see."""


class InputError(ValueError):
    """Bad input. The message names the file and line, the cause and the remedy."""


class FitError(RuntimeError):
    """A model could not be fitted to sound input; other models and stations may still finish."""
