"""A module per paper: its `PAPER`, the experiment in `run`, and the `workload` of a full run."""
