"""A module per paper: its `PAPER`, the experiment in `run`, and the `seconds` of a full run."""
