"""Where stations are: neighbours, and the areas that they stand for."""
