import gymnasium
import numpy as np

import custom_envs  # noqa: F401
from custom_envs.atari_sound import spectrum


def test_a_higher_note_lights_a_higher_band_and_silence_none():
    notes = [
        128 + 100 * np.sin(np.arange(512) * 2 * np.pi * cycles / 512) for cycles in (2, 20, 200)
    ]
    low, middle, high = (spectrum([note]).argmax() for note in notes)
    assert low < middle < high
    assert not spectrum([np.full(512, 128, np.uint8)]).any()


def test_bricks_are_heard_and_the_screen_is_the_mute_games():
    loud, mute = (gymnasium.make("rlcade/Atari-v0", sound=on, noop_max=0) for on in (True, False))
    ours, theirs = loud.reset(seed=0)[0]["screen"][-1], mute.reset(seed=0)[0][-1]
    assert np.abs(ours - theirs.astype(int)).mean() < 2  # of 255: the resizing differs at edges
    heard, rewards, total = [], [], 0
    for action in np.random.default_rng(0).integers(4, size=700):
        observation, reward, over, _, info = loud.step(action)
        assert observation in loud.observation_space
        total += reward
        assert info["game_score"] == total
        heard.append(observation["sound"][-2:].any())
        rewards.append(reward)
        if over:
            total = loud.reset()[1]["game_score"]
    scored = np.flatnonzero(rewards[:-1])
    assert len(scored) > 0
    assert np.array(heard)[scored + 1].all()
    assert np.mean(heard) < 0.5
