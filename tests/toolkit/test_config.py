import pytest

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
