"""What the reader accepts, for `hyeto list`."""

FORMATS: dict[str, str] = {"csv": "Text tables with a date column and a rain column."}
