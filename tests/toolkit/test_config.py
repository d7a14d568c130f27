from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolkit import UsageError
from toolkit.config import yaml_text
from toolkit.config.resolve import PRESETS, resolve


def test_flags_override_the_file_which_overrides_the_preset():
    preset = resolve("tetris")
    file = {"algo": {"gamma": 0.5, "tau": 0.5}, "env": {"height": 12}}
    config = resolve("rlcade/Tetris-v0", file, {"algo.gamma": 0.25, "steps": 7})
    assert (config.algo.gamma, config.algo.tau) == (0.25, 0.5)
    assert config.algo.objective == preset.algo.objective == "survival"
    assert (config.env.id, config.env.options) == ("tetris", {"height": 12})
    assert (config.steps, config.minutes, preset.steps) == (7, None, None)


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*/*.yaml")), ids=lambda path: path.name)
def test_every_preset_is_valid_and_is_found(path):
    env, _, obs_type = path.stem.partition(".")
    env = {"atari": "atari-pong"}.get(env, env)
    choice = {"algo": path.parent.name} | ({"env.obs_type": obs_type} if obs_type else {})
    assert resolve(env, choice) == resolve(env, choice, yaml_text.read(path))


def test_another_observation_does_not_inherit_the_afterstate_preset():
    assert resolve("tetris", {"env.obs_type": "pixels"}).train_env == {}


@pytest.mark.parametrize(
    "change", [{"train_env.height": None}, {"train_env": None}, {"train_env": {}}]
)
def test_a_training_aid_can_be_dropped_and_stays_dropped_in_the_saved_config(change):
    config = resolve("tetris", change, {"env.note": "1e5"})
    assert config.train_env == {}
    assert resolve("tetris", yaml_text.parse(yaml_text.dump(config.model_dump()), "")) == config


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-4", 1e-4),
        ("1e6", 10**6),
        ("1_000", 1000),
        ("no", False),
        ("None", None),
        ("[1, 2]", [1, 2]),
    ],
)
def test_values_mean_what_people_type(text, value):
    assert yaml_text.parse_assignments([f"key={text}"]) == {"key": value}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    path = tmp_path / "설정.yaml"
    path.write_bytes("# 할인율\r\n\r\nalgo.gamma: 9e-1  \r\nsteps: 1e4\r\n".encode(encoding))
    expected = resolve("tetris", {"algo.gamma": 0.9, "steps": 10_000})
    assert resolve("tetris", yaml_text.read(path)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("algo: {gama: 0.9}", "algo: Unknown key 'gama'. Did you mean gamma?"),
        ("algo: dqm", "Did you mean dqn?"),
        ("algo.gamma: 2", "algo.gamma must be at least 0 and at most 1, not 2"),
        ("algo.learning_rate: .nan", "algo.learning_rate must be a finite number"),
        ("steps: 5\nminutes: 1", "either steps or minutes"),
        ("seed: 1\nseed: 2", "line 2: seed is set twice"),
        ("env: CartPole-v1", "are for CartPole-v1, not tetris"),
        ("steps:\xa05\nseed: 1", "non-breaking spaces"),
        ("- 1", "key: value"),
        ("seed: !!python/name:os.system", "line 1"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    path = tmp_path / "config.yaml"
    path.write_text(text, "utf-8")
    with pytest.raises(UsageError, match=message):
        resolve("tetris", yaml_text.read(path))


KEYS = st.sampled_from(
    [
        "env",
        "train_env",
        "algo",
        "eval",
        "steps",
        "minutes",
        "seed",
        "preset",
        "name",
        "id",
        "gamma",
        "policy",
        "policy_kwargs",
        "cnn",
        "layout",
        "probe_env",
        "obs_type",
        "algo.gamma",
        "env.id",
        1,
        "",
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "dqn", "sarsa", "1e-4", "S.G"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.sampled_from(["windy", "tetris"]), st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_settings_are_refused_or_survive_being_saved(env, values):
    with suppress(UsageError, FileNotFoundError):
        config = resolve(env, values)
        assert resolve(env, yaml_text.parse(yaml_text.dump(config.model_dump()), "")) == config


@given(st.text("ab: -[]{},#\n\t'\"&*!|>?1e._", max_size=20) | st.binary(max_size=12))
def test_any_text_is_read_or_refused(text):
    with suppress(UsageError):
        value = yaml_text.parse(text, "a file")
        assert repr(yaml_text.parse(yaml_text.dump({"key": value}), "")["key"]) == repr(value)


@given(
    rate=st.floats(1e-9, 1),
    steps=st.integers(1, 10**9),
    ending=st.sampled_from(["\n", "\r\n", "  \n\n", " # 학습률\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    style=st.sampled_from(["d", "_d", ".9e"]),
)
def test_numbers_mean_the_same_however_they_are_typed_and_saved(
    rate, steps, ending, encoding, style
):
    text = f"steps: {steps:{style}}\nalgo:\n  learning_rate: {rate!r}\n".replace("\n", ending)
    config = resolve("windy", yaml_text.parse(text.encode(encoding), "a file"))
    assert (config.steps, config.algo.learning_rate) == (steps, rate)
