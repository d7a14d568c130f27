import pytest

from toolkit.config import yaml_text
from toolkit.config.planners import PlannerConfig
from toolkit.config.resolve import PRESETS, flat, resolve
from toolkit.config.schema import algorithm_class
from toolkit.errors import UsageError
from toolkit.registry import ALGORITHMS
from toolkit.tuner.objective import changed
from toolkit.tuner.spaces import build_space
from tuning.errors import SetupError

STARTS = [
    *(
        ("tetris" if name == "cross-entropy" else "FrozenLake-v1", name)
        for name in ALGORITHMS
        if not issubclass(algorithm_class(name), PlannerConfig)
    ),
    *(
        (path.name.split(".")[0].replace("atari", "atari-pong"), path.parent.name)
        for path in sorted(PRESETS.glob("*/*.yaml"))
    ),
]


def space_of(text, fixed=(), env="tetris"):
    return build_space(resolve(env), yaml_text.parse(text, "space"), fixed).as_dict()


@pytest.mark.parametrize(("env", "algo"), STARTS)
def test_every_default_space_is_valid_and_holds_its_preset(env, algo):
    start = resolve(env, {"algo": algo})
    values = flat(start.model_dump())
    space = build_space(start, None, ())
    assert len(space.parameters) >= 2
    outside = [key for key, each in space.parameters.items() if values[key] not in each]
    assert [key for key in outside if values[key] is not None] == []


def test_the_defaults_leave_out_what_has_no_effect_or_defines_the_task():
    assert "algo.softmax_final_temperature" in space_of("")
    assert "algo.exploration_final_eps" not in space_of("")
    assert "algo.gamma" not in space_of("", env="gridworld")


def test_a_file_replaces_the_defaults_or_narrows_them():
    assert list(space_of("algo.tau: [0.1, 1]")) == ["algo.tau"]
    narrowed = space_of("{keep_defaults: true, algo.tau: [0.1], algo.gamma: null}")
    assert narrowed == {
        key: entry for key, entry in space_of("").items() if key != "algo.gamma"
    } | {"algo.tau": {"choices": [0.1]}}


def test_a_range_has_the_type_of_its_setting():
    text = "algo: {gamma: {low: 0, high: 1}, buffer_size: {low: 1e3, high: 1e4, step: 1e3}}"
    assert str(space_of(text)) == str(
        {
            "algo.gamma": {"low": 0.0, "high": 1.0},
            "algo.buffer_size": {"low": 1000, "high": 10000, "step": 1000},
        }
    )


def test_what_is_set_stays_fixed():
    text = "{algo.tau: [0.1, 1], train_env.height: [6, 7], algo.policy_kwargs.net_arch: [[8]]}"
    assert list(space_of(text, ["algo", "algo.tau", "algo.policy_kwargs"])) == ["train_env.height"]


def test_a_drawn_network_option_keeps_the_others():
    network = changed(resolve("tetris"), {"algo.policy_kwargs.net_arch": [8]}).algo.policy_kwargs
    assert (network.net_arch, network.features_extractor_kwargs.mirror) == ([8], True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("algo.gama: [0.9]", "Did you mean gamma?"),
        ("gamma: [0.9]", "Did you mean algo.gamma?"),
        ("algo.gamma: {low: 0.9, high: 1.5}", "algo.gamma: must be .* 1.5"),
        ("algo.gamma: {min: 0.9, max: 1}", "algo.gamma: 'min' is not one of"),
        ("train_env.hieght: [6, 7]", "no option 'hieght'"),
        ("train_env.height: {low: 2, high: 8}", "height must be an integer from 4"),
        ("steps: [10, 20]", "steps cannot be tuned"),
        ("algo.name: [dqn, a2c]", "algo.name cannot be tuned"),
        ("algo.gamma:", "has no values"),
        ("{algo.tau: [1], algo: {tau: [1]}}", "set twice"),
        ("{}", "nothing to tune"),
    ],
)
def test_a_mistake_in_a_space_is_named(text, cause):
    with pytest.raises((UsageError, SetupError), match=cause):
        space_of(text)
