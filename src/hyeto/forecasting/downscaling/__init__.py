"""Local rain from large-scale fields: the forecast pipeline with guidance alone, at lead 0."""
