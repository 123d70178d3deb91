import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from hyeto.core.errors import InputError
from hyeto.models.catalog import ESTIMATORS
from hyeto.models.gmdh.catalog import GMDH
from hyeto.models.gmdh.fitters import Fitter
from hyeto.models.gmdh.mia import Mia
from hyeto.models.gmdh.transfers import TRANSFERS, Link

NAMES = ["rain_mm[t]", "rain_mm[t-2]", "pressure_hpa[t]", "Temp (°C) + 1", "wet"]
FUNCTIONS = {"ln": np.log} | {
    name: getattr(np, name)
    for name in ["abs", "arctan", "clip", "cos", "exp", "round", "sin", "sqrt", "tan"]
}
NAME = re.compile(r'"(?:\\.|[^"\\])*"|(?<![\w.])[^\W\d]\w*+(?:\[[\w+-]+\])?(?!\()')


def evaluate(lines, names, X):
    """Work through the printed lines as a reader would, and return every name's last value."""
    values = dict(zip(names, X.T, strict=True))

    def look_up(name):
        return f"values[{json.loads(name[0]) if name[0].startswith(chr(34)) else name[0]!a}]"

    for line in lines:
        code = NAME.sub(lambda name: look_up(name).replace("^", r"\x5e"), line).replace("^", "**")
        exec(code, {"__builtins__": {}, "values": values, **FUNCTIONS})
    return values


def weather(rows=500):
    rng = np.random.default_rng(0)
    rain = rng.gamma(0.7, 6, (2, rows))
    X = np.array([*rain, rng.normal(1013, 8, rows), rng.normal(12, 6, rows), rain[0] > 1]).T
    y = 0.4 * X[:, 0] - 0.03 * X[:, 1] * (X[:, 2] - 1013) + 0.02 * X[:, 3] ** 2 + 2 * X[:, 4]
    return X, y + rng.normal(size=rows)


def check(model, names=NAMES, target="rain[t+1]"):
    X, y = weather()
    model.fit(X, y)
    # The second half lies far outside the training range, so the clipping must be right too.
    X = np.vstack([X, X.mean(axis=0) + 6 * (X - X.mean(axis=0))])
    values = evaluate(model.equations(names, target), names, X)
    np.testing.assert_allclose(values[target], model.predict(X), atol=2e-4 * y.std())
    return X, values


@pytest.mark.parametrize("terms", ["polynomial", "chebyshev", "trigonometric"])
@pytest.mark.parametrize("name", GMDH)
def test_the_printed_equations_give_the_predictions(name, terms):
    check(ESTIMATORS.build(name, terms=terms))


@pytest.mark.parametrize("transfer", TRANSFERS)
def test_each_transfer_function_is_printed_as_it_is_applied(transfer):
    class OneKind(Mia):
        def _fitters(self, y, ridge):
            mean, spread = self.y_scale_.mean, self.y_scale_.spread
            whole = Link("rounded", -mean / spread, 1 / spread)
            return [Fitter(ridge, whole if transfer == "rounded" else Link.onto(y, transfer))]

    check(OneKind())


@pytest.mark.parametrize("terms", ["polynomial", "chebyshev", "trigonometric"])
def test_the_printed_band_is_the_band(terms):
    model = ESTIMATORS.build("gmdh-fuzzy", terms=terms, degree=3)
    X, values = check(model, target="y")
    edges = [values["y_low"], values["y_high"]]
    np.testing.assert_allclose(edges, model.predict_band(X), rtol=1e-4, atol=5e-3)


odd_names = st.sampled_from(["n1", "nn1", "p1", "exp", "clip", "1e5", "a = b"]) | st.text()


@given(names=st.lists(odd_names, min_size=6, max_size=6, unique=True))
def test_any_names_will_do(names):
    model = Mia()
    check(model, names[1:], names[0])
    assert all(line.isprintable() for line in model.equations(names[1:], names[0]))


def test_an_exact_law_is_printed_in_its_own_names_and_units():
    X = pd.DataFrame(weather()[0], columns=NAMES)
    y = 3 + 2 * X["rain_mm[t]"] - 0.5 * X["rain_mm[t-2]"] * X["rain_mm[t]"]
    line = ESTIMATORS.build("gmdh-mia", ridge=0).fit(X, y).equations()[-1]
    assert line.startswith("y = clip(3 + 2*rain_mm[t] ")
    assert " - 0.5*rain_mm[t]*rain_mm[t-2], " in line


@pytest.mark.parametrize("name", ["gmdh-lm", "gmdh-fuzzy", "gmdh-neuro-fuzzy"])
def test_latex_is_well_formed(name):
    lines = ESTIMATORS.build(name, layers=1).fit(*weather()).equations(NAMES, latex=True)
    assert all(MathTextParser("path").parse(f"${line}$").width > 0 for line in lines)


def test_latex_escapes_names():
    X, y = weather()
    [line, _] = Mia().fit(X[:, :1], y).equations([r"5% of $a_b\input{x}"], latex=True)
    assert line.startswith(r"\text{5\% of \$a\_b\textbackslash{}input\{x\}} = ")


@pytest.mark.parametrize("names", [NAMES[:4], [*NAMES[:4], NAMES[0]]])
def test_each_input_needs_a_name_of_its_own(names):
    with pytest.raises(InputError, match="5 inputs, but 4 different names"):
        Mia().fit(*weather()).equations(names)
