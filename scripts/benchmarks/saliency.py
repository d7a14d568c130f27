"""How much of a Breakout agent's saliency lies on the ball and the bat, before and after training.

python scripts/benchmarks/saliency.py RUN
"""

from pathlib import Path

import gymnasium
import numpy as np
import typer
from scipy.ndimage import binary_dilation

import toolkit
from custom_envs.breakout.observations import BAT_ROW
from toolkit.viewing.saliency import Saliency


def main(run: Path, steps: int = 1000) -> None:
    """Both networks are shown the trained agent's games."""
    opened, trained = toolkit.Run(run), toolkit.load(run)
    untrained = opened.config.algo.load(opened.stages()[0], opened.config.env, "cpu", 0)
    env, bare = gymnasium.make("rlcade/Breakout-v0"), gymnasium.make("rlcade/Breakout-v0")
    maps = [Saliency(agent, env.observation_space) for agent in (untrained, trained)]
    shares, (observation, _), last = [], env.reset(seed=0), np.zeros((36, 36), bool)
    for _ in range(steps):
        moving = _ball_and_bat(env, bare)
        near = binary_dilation(moving | last, np.ones((5, 5), bool))  # a patch is 3 pixels
        last = moving
        weights = [each.weigh(observation, None, None, 0)[1] for each in maps]
        ball = near & (np.arange(36)[:, None] < BAT_ROW - 2)
        shares.append(
            [
                [w[part].sum() / w.sum() for part in (near, ball)]
                for w in [np.ones((36, 36)), *weights]
            ]
        )
        observation, _, over, _, _ = env.step(int(trained.predict(observation)[0]))
        if over:
            observation, _ = env.reset()
    for name, (both, ball) in zip(
        ["Area", "Untrained", "Trained"], np.mean(shares, axis=0), strict=True
    ):
        print(f"{name}: {both:.0%} on the ball and the bat ({ball:.0%} on the ball)")


def _ball_and_bat(env: gymnasium.Env, bare: gymnasium.Env) -> np.ndarray:
    """The pixels that are lit in the same game without its bricks."""
    batch, frame = bare.get_wrapper_attr("batch"), np.zeros((1, 1, 36, 36), np.uint8)
    batch.games[:] = env.get_wrapper_attr("batch").games
    batch.games["bricks"] = 0
    batch.look(np.arange(1), frame)
    return frame[0, 0] > 0


if __name__ == "__main__":
    typer.run(main)
