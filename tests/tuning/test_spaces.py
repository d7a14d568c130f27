import optuna
import pytest

from tuning.errors import SetupError
from tuning.spaces import Space, parameter


def draws(entry, count=200):
    space = Space({"x": parameter("x", entry)})
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    return [space.settings(study.ask(space.distributions).params)["x"] for _ in range(count)]


@pytest.mark.parametrize(
    ("entry", "values"),
    [
        ({"low": 1, "high": 3}, [1, 2, 3]),
        ({"low": "1", "high": "3"}, [1, 2, 3]),
        ({"low": 0.1, "high": 0.3, "step": 0.1}, [0.1, 0.2, 0.3]),
        ({"low": 10, "high": 30, "step": 10}, [10, 20, 30]),
        ({"low": 16, "high": 64, "powers_of_two": True}, [16, 32, 64]),
        ([[64], [64, 64], None, "[8]"], [[64], [64, 64], None, "[8]"]),
        ({"choices": [True, False]}, [True, False]),
        (0.5, [0.5]),
    ],
)
def test_a_finite_entry_gives_exactly_its_values(entry, values):
    assert set(map(repr, draws(entry, 60))) == set(map(repr, values))


def test_a_discount_is_uniform_in_the_log_of_its_distance_from_1():
    values = draws({"low": 0.9, "high": 0.999, "log": True, "complement": True})
    assert 0.9 <= min(values) < max(values) <= 0.999
    assert sum(value > 0.99 for value in values) == pytest.approx(100, abs=20)


def test_numbers_are_short_but_a_narrow_range_stays_varied():
    assert all(float(f"{x:.4g}") == x for x in draws({"low": 1e-5, "high": 1e-2, "log": True}))
    assert len(set(draws({"low": 0.9999, "high": 0.99999}))) > 190


def test_only_values_inside_the_space_are_recorded_as_draws():
    entries = {
        "gamma": {"low": 0.9, "high": 0.999, "log": True, "complement": True},
        "batch": {"low": 16, "high": 64, "powers_of_two": True},
        "layers": [[8], [8, 8]],
    }
    space = Space({key: parameter(key, entry) for key, entry in entries.items()})
    inside = {"gamma": 0.999, "batch": 32, "layers": [8]}
    assert space.drawn(inside) == {"1 - gamma": 0.001, "log2 batch": 5, "layers": "[8]"}
    assert space.settings(space.drawn(inside)) == inside
    assert space.drawn({"gamma": 1, "batch": 48, "layers": None}) == {}
    assert space.as_dict() == entries | {"layers": {"choices": entries["layers"]}}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ([], "one value or more"),
        ({"low": 1}, "either low and high, or choices"),
        ({"low": 1, "hihg": 2}, "'hihg' is not one of"),
        ({"low": 2, "high": 1}, "is above high"),
        ({"low": "0,1", "high": 1}, "low must be a number, not '0,1'"),
        ({"low": 0, "high": float("inf")}, "high must be a number"),
        ({"low": 0, "high": 1, "log": True}, "low above 0"),
        ({"low": 0.5, "high": 1, "log": True, "complement": True}, "high below 1"),
        ({"low": 1, "high": 9, "log": "maybe"}, "true or false"),
        ({"low": 1, "high": 9, "log": True, "step": 2}, "only one of"),
        ({"low": 0, "high": 1, "step": 0.3}, "divide the distance"),
        ({"low": 3, "high": 8, "powers_of_two": True}, "powers of two"),
        ({"low": 2, "high": 8, "powers_of_two": True, "complement": True}, "complement is for"),
    ],
)
def test_a_mistake_names_its_key(entry, cause):
    with pytest.raises(SetupError, match=f"^x: .*{cause}"):
        parameter("x", entry)
