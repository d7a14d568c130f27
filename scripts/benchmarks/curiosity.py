"""The steps until the goal of a sparse maze is first found, with curiosity and without.

python scripts/benchmarks/curiosity.py
"""

import math
import statistics
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import numpy as np
import typer

import toolkit

MAZE = """
S..#.......#...
.#.#.#####.#.#.
.#...#...#...#.
.#####.#.#####.
...#...#.....#.
##.#.#######.#.
...#.#.....#...
.###.#.###.####
.........#....G
"""


def first_goal(algo: str, weight: float, steps: int, seed: int) -> float:
    task = {"env.layout": MAZE, "env.max_episode_steps": 150, "algo.gamma": 0.95, "eval.count": 1}
    with TemporaryDirectory() as out:
        settings = task | {"algo.curiosity": weight}
        run = toolkit.train(
            "gridworld", algo, steps=steps, seed=seed, overrides=settings, out=out, progress=False
        )
        games = run.table("episodes")
    return games["step"][games["return"] > 0].min(initial=math.inf)


def first_goal_by_chance(steps: int, seed: int) -> float:
    """A network's policy drifts even with no reward, so uniform moves are a second baseline."""
    envs = gymnasium.make_vec("rlcade/GridWorld-v0", 16, layout=MAZE, max_episode_steps=150)
    envs.reset(seed=1000 * seed)
    plan = np.random.default_rng(seed).integers(4, size=(steps // 16, 16))
    return next((16 * t for t, moves in enumerate(plan, 1) if envs.step(moves)[2].any()), math.inf)


def main(
    algo: str = "a2c", weight: float = 0.1, steps: int = 200_000, seed: int = 0, seeds: int = 5
) -> None:
    trials: dict[str, Any] = {
        f"{algo}, curiosity {each}": partial(first_goal, algo, each) for each in (0, weight)
    }
    for name, trial in (trials | {"uniform moves": first_goal_by_chance}).items():
        found = [trial(steps, seed + index) for index in range(seeds)]
        *shown, median = (
            f"{step:,.0f}" if step < math.inf else "never"
            for step in [*found, statistics.median(found)]
        )
        print(f"{name}: {'; '.join(shown)}. Median: {median}.", flush=True)


if __name__ == "__main__":
    typer.run(main)
