"""Reanalysis and climate-model output at a record's stations, on the model's own calendar."""
