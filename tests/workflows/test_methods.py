import pytest

import hyeto


def test_keywords_override_the_settings_of_a_spec():
    settings = hyeto.estimator("elm(units=35,ridge=2)", units=20).get_params()
    assert (settings["units"], settings["ridge"]) == (20, 2)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("auto", "forecast"),
        ("dwt+rf", "forecast"),
        ("modwt", "components"),
        ("sdsm", "downscale"),
    ],
)
def test_a_method_that_is_no_estimator_is_sent_where_it_belongs(name, place):
    with pytest.raises(hyeto.InputError, match=f"Use it in {place}"):
        hyeto.estimator(name)
