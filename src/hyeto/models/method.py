"""What a forecaster expects of an estimator.

An estimator is a `@dataclass(repr=False, eq=False)` whose annotated fields are its settings.
Rows are in time order, so an estimator that holds some back holds back the last.

A forecaster looks for these optional members:

- `random_state`: set from the run's seed.
- `window`, a pair (steps, variables): the estimator reads sequences. The first steps * variables
  columns of X are the window, oldest step first with each step's variables together; any further
  columns describe the row as a whole, such as its season.
- `shares_leads`, true: one fit serves every lead. y has a column per lead, NaN where unknown, and
  `predict` gives a column per lead.
- `roles`: set to a label for each column of X, the same for columns that are alike.
- `shares`: set to the share of the rows in which each column is known. Without it, an estimator
  gets no variable that has few values.
- `gives_distribution`, true: y is zero when dry and positive when wet, and
  `predict_distribution(X)` gives a `Distribution` per column of y, in a list. Other estimators
  learn the departure from the season's mean rain, so their y takes both signs.

scikit-learn takes longer to load than a short record takes to forecast. So the members of `auto`
are plain `Method`s, and every other estimator is a `Regressor`, from base.py.
"""

from dataclasses import replace
from typing import Any


class Method:
    """One of hyeto's own estimators. A user's is any scikit-learn regressor."""


def settings_of(estimator: Any) -> dict[str, Any]:
    """Return the settings of an estimator that has not been fitted, nested ones included."""
    return estimator.get_params() if hasattr(estimator, "get_params") else vars(estimator)


def unfitted(estimator: Any, **settings: Any) -> Any:
    """Return a fresh copy with these settings changed."""
    if not hasattr(estimator, "get_params"):
        return replace(estimator, **settings)
    from sklearn.base import clone

    return clone(estimator).set_params(**settings)
