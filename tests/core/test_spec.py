import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyeto.core.errors import InputError
from hyeto.core.space import Choice, Integer, Real
from hyeto.core.spec import Part, parse


def test_a_spec_gives_its_parts_and_typed_settings():
    assert parse(" MODWT(wavelet=Sym4, level=3) + elm(ridge=1e+3,sizes=[3,15],on=true,x=none)") == [
        Part("modwt", {"wavelet": "sym4", "level": 3}),
        Part("elm", {"ridge": 1000.0, "sizes": [3, 15], "on": True, "x": None}),
    ]


def test_a_nested_spec_stays_text():
    [part] = parse("bat-nn(optimizer=pso(population=10))")
    assert part.settings == {"optimizer": "pso(population=10)"}


@pytest.mark.parametrize("spec", ["", "rf+", "rf(", "rf)(", "rf(3)", "rf(a=1,a=2)", "x" * 3000])
def test_a_malformed_spec_is_refused(spec):
    with pytest.raises(InputError, match="spec"):
        parse(spec)


@given(st.text("abz019()[]+=,.- '", max_size=30))
def test_any_text_is_refused_or_survives_a_round_trip(text):
    try:
        parts = parse(text)
    except InputError:
        return
    assert [part.name for part in parse("+".join(map(str, parts)))] == [p.name for p in parts]


def test_both_ends_of_every_range_are_reachable():
    assert [Integer(2, 5).at(share) for share in (0, 0.24, 0.26, 0.99, 1)] == [2, 2, 3, 5, 5]
    assert [Choice("a", "b").at(share) for share in (0, 1)] == ["a", "b"]
    assert [Real(1, 100, log=True).at(share) for share in (0, 0.5, 1)] == pytest.approx(
        [1, 10, 100]
    )
