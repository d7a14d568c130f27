"""On the real emulator, where it is installed."""

from importlib.util import find_spec

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import toolkit
from toolkit.envs import make_env  # noqa: F401

INSTALLED = find_spec("gym_super_mario_bros") is not None
emulator = pytest.mark.skipif(not INSTALLED, reason="needs the mario extra, on Python 3.13")


def run_right(**options):
    """Into the first enemy. Return the total reward, the steps and the last info."""
    with gymnasium.make("rlcade/Mario-v0", noop_max=0, **options) as env:
        env.reset(seed=0)
        rewards, over = [], False
        while not over:
            _, reward, over, _, info = env.step(1)
            rewards.append(reward)
    return sum(rewards), len(rewards), info


@pytest.mark.skipif(INSTALLED, reason="the mario extra is installed")
def test_without_the_extra_the_error_says_what_to_install(rlcade):
    code, _, err = rlcade("train mario")
    assert code == 2
    assert 'pip install ".[mario]"' in err


@emulator
def test_it_follows_gymnasiums_rules():
    check_env(
        gymnasium.make("rlcade/Mario-v0", levels=["1-1", "4-1"]).unwrapped, skip_render_check=True
    )


@emulator
def test_each_weight_pays_for_its_own_event():
    free = dict.fromkeys(["progress_weight", "time_weight", "flag_weight", "death_weight"], 0)
    progress, steps, info = run_right(**free | {"progress_weight": 1})
    assert progress == pytest.approx(info["game_score"] - 40, abs=3)  # he starts at x 40
    assert not info["is_success"]
    assert run_right(**free | {"death_weight": 3, "flag_weight": 50})[0] == -3
    assert run_right(**free | {"time_weight": 1})[0] == pytest.approx(-steps * 4 / 21, abs=2)
    assert run_right(frame_skip=2)[1] == pytest.approx(2 * steps, abs=2)


@emulator
@pytest.mark.parametrize(
    ("buttons", "actions"), [("right-only", 5), ("simple", 7), ("complex", 12)]
)
def test_the_button_sets_and_the_keys(buttons, actions):
    env = gymnasium.make("rlcade/Mario-v0", buttons=buttons).unwrapped
    assert env.action_space.n == actions
    assert env.get_action_meanings()[env.keyboard_action({"right", "space"}, None)] == "right + A"


@emulator
@pytest.mark.parametrize("algo", ["dqn", "a2c"])
def test_a_preset_trains_and_plays_another_level(tmp_path, algo):
    brief = {"n_envs": 2, "eval": {"count": 1, "episodes": 1, "max_steps": 3}}
    run = toolkit.train(
        "mario", algo, steps=16, overrides=brief, out=tmp_path / "a", progress=False
    )
    elsewhere = {"overrides": {"env.world": 2}, "max_steps": 5}
    result = toolkit.evaluate(run, episodes=1, **elsewhere)
    assert result.as_dict()["flag_share"] == 0
    assert toolkit.record(run, tmp_path / "a.mp4", **elsewhere).score == result.mean >= 40
