import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from custom_envs.atari import AtariEnv, AtariVectorEnv
from toolkit.vec_env import GymnasiumVecEnv

gymnasium.register_envs(ale_py)
FIRE = 1


def plan(steps, actions=4):
    return np.random.default_rng(0).integers(actions, size=steps)


def reference_game(name, actions):
    """The protocol by hand on ALE's single env: each step's reward, lives and ending."""
    env = gymnasium.make(f"ALE/{name}-v5", frameskip=1, repeat_action_probability=0)
    env.reset(seed=0)
    lives, lost = env.step(FIRE)[4]["lives"], False
    for action in actions:
        total = 0
        for _ in range(4):
            _, reward, over, _, info = env.step(FIRE if lost else action)
            total += reward
            if over:
                break
        yield total, info["lives"], over
        lives, lost = info["lives"], info["lives"] < lives
        if over:
            return


@pytest.mark.parametrize(
    ("name", "rom"), [("Breakout", "breakout"), ("SpaceInvaders", "space_invaders")]
)
def test_rewards_lives_and_the_end_match_ales_single_env(name, rom):
    envs = GymnasiumVecEnv(AtariVectorEnv(2, game=rom, noop_max=0))
    envs.seed(0), envs.reset()
    actions = plan(5000, envs.action_space.n)
    expected = list(reference_game(name, actions))
    for action, step in zip(actions, expected, strict=False):
        _, rewards, dones, infos = envs.step(np.array([action, 0]))
        assert (rewards[0], infos[0]["lives"], dones[0]) == step
    assert infos[0]["episode"]["r"] == sum(reward for reward, _, _ in expected) > 0


def test_the_ball_is_served_after_every_lost_life():
    env = AtariEnv()
    env.reset(seed=0)
    assert any(env.step(0)[2] for _ in range(400))  # without FIRE, it would wait for ever


def test_training_aids_leave_the_reported_game_whole_and_raw():
    options = {"game": "space_invaders", "noop_max": 0}
    aids = {"clip_rewards": True, "terminal_on_life_loss": True}
    plain, aided = (GymnasiumVecEnv(AtariVectorEnv(**options, **extra)) for extra in [{}, aids])
    plain.seed(0), plain.reset(), aided.seed(0), aided.reset()
    endings = 0
    for action in plan(5000, 6):
        (seen, raw, over, [info]), (same, clipped, done, [aided_info]) = (
            envs.step(np.array([action])) for envs in [plain, aided]
        )
        assert (seen == same).all()
        assert clipped == np.sign(raw)
        assert ("episode" in aided_info) == over
        endings += done[0]
        if over:
            break
    assert endings == 3
    assert aided_info["episode"]["r"] == info["episode"]["r"] > 0


def test_rendering_shows_the_colour_screen_of_the_same_game():
    env, envs = AtariEnv("rgb_array", sticky_actions=True), AtariVectorEnv(sticky_actions=True)
    assert (env.reset(seed=5)[0] == envs.reset(seed=5)[0][0]).all()
    gaps = []
    for action in plan(100):
        observation = env.step(action)[0]
        assert (observation == envs.step(np.array([action]))[0][0]).all()
        screen = env.render()
        bat_on_screen = np.flatnonzero(screen[191 * 3, 24:-24].any(axis=1)).mean() + 24
        bat_observed = np.flatnonzero(observation[-1, 76, 5:-5] > 50).mean() + 5
        gaps.append(abs(bat_on_screen / 480 - bat_observed / 84))
    assert np.quantile(gaps, 0.9) < 0.03  # now and then the ball shares the bat's row
    assert screen.shape == (630, 480, 3)
    assert len(np.unique(screen.reshape(-1, 3), axis=0)) >= 8


def test_gymnasiums_checker_passes():
    check_env(gymnasium.make("rlcade/Atari-v0", frame_stack=6).unwrapped)


def test_a_misspelt_game_gets_the_nearest():
    with pytest.raises(ValueError, match="the nearest is ms_pacman"):
        AtariEnv(game="mspacman")
