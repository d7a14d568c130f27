import gymnasium
import numpy as np
import pytest

import toolkit
from tests.toolkit.viewing.test_recording import frames_of
from toolkit.viewing.saliency import Saliency


class Watcher:
    """It prefers action 0 by one pixel's brightness. Another pixel raises both actions alike."""

    device = "cpu"

    def preferences(self, images, state, masks):
        both = images[:, 40, 40, 0].astype(float)
        return np.stack([images[:, 5, 30, 2] + both, both], axis=1)


def test_only_what_changes_the_choice_counts():
    image = np.full((48, 48, 3), 9, np.uint8)
    image[5, 30] = image[40, 40] = image[20, 20] = 200
    space = gymnasium.spaces.Box(0, 255, image.shape, np.uint8)
    view, weights = Saliency(Watcher(), space).weigh(image, None, None, 0)
    assert weights[4:8, 28:32].sum() == weights.sum() == 16
    assert np.count_nonzero(view) == 3


@pytest.mark.parametrize(
    ("env", "algo", "overrides"),
    [
        ("tetris", "a2c", {}),
        ("tetris", "ppo", {}),
        ("breakout", "recurrent-ppo", {"algo.policy_kwargs.cnn": "attention"}),
        ("breakout", "qrdqn", {"algo.curiosity": 0.1}),
        (
            "atari-breakout",
            "dqn",
            {
                "env.sound": True,
                "algo.buffer_size": 99,
                "algo.learning_starts": 2,
                "algo.batch_size": 2,
            },
        ),
    ],
)
def test_every_kind_of_cnn_agent_is_filmed_with_its_map(tmp_path, env, algo, overrides):
    brief = {"n_envs": 2, "eval": {"count": 1, "episodes": 1, "max_steps": 2}} | overrides
    run = toolkit.train(env, algo, steps=8, overrides=brief, out=tmp_path / "a", progress=False)
    video = toolkit.record(run, tmp_path / "a.mp4", saliency=True, max_steps=1)
    red, _, blue = frames_of(video.path)[0][:, -300:].astype(int).transpose(2, 0, 1)
    assert (red - blue).max() > 15
