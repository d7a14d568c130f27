"""What Atari's sound tells an agent, what it costs, and whether a short run gains from it.

python scripts/benchmarks/sound.py
"""

from tempfile import TemporaryDirectory

import gymnasium
import numpy as np
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

import custom_envs  # noqa: F401
import toolkit


def listen(game: str, seed: int, steps: int = 6000) -> tuple[np.ndarray, np.ndarray]:
    """The sound of each step of random play, and whether the step before it scored."""
    env = gymnasium.make("rlcade/Atari-v0", game=game, sound=True)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    sounds, scored = [], []
    for _ in range(steps):
        observation, reward, over, _, _ = env.step(env.action_space.sample())
        sounds.append(observation["sound"].ravel())
        scored.append(float(reward) > 0)
        if over:
            env.reset()
    return np.array(sounds[1:]), np.array(scored[:-1])


def main(game: str = "breakout", steps: int = 100_000, seed: int = 0) -> None:
    probe = LogisticRegression(class_weight="balanced").fit(*listen(game, seed))
    sounds, scored = listen(game, seed + 1)
    accuracy = balanced_accuracy_score(scored, probe.predict(sounds))
    print(f"Sound alone tells a scoring step with a balanced accuracy of {accuracy:.1%}.")
    for sound in (False, True):
        settings = {"env.sound": sound, "algo.bfloat16": True, "eval.count": 1, "threads": 1}
        with TemporaryDirectory() as out:
            run = toolkit.train(
                f"atari-{game}", "a2c", steps=steps, seed=seed, overrides=settings, out=out
            )
            games = run.table("episodes")
        last = games["return"][-100:]
        print(
            f"sound={sound}: {games['step'][-1] / games['seconds'][-1]:,.0f} steps a second; the "
            f"last {len(last)} games score {last.mean():.2f} ± {last.std() / len(last) ** 0.5:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
