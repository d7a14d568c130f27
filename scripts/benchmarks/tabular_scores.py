"""Each tabular method with its defaults, beside the optimum, as a mean over five seeds.

python scripts/benchmarks/tabular_scores.py
"""

import statistics
from tempfile import TemporaryDirectory

import toolkit

ENVS = ["gridworld", "corners", "windy", "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4"]
ALGOS = [
    "value-iteration",
    "q-learning",
    "double-q",
    "sarsa",
    "expected-sarsa",
    "monte-carlo",
    "actor-critic",
    "reinforce",
]


def score(env: str, algo: str, seed: int) -> float:
    with TemporaryDirectory() as out:
        run = toolkit.train(env, algo, seed=seed, out=out, progress=False)
        return toolkit.evaluate(run, episodes=100, max_steps=200, progress=False).mean


if __name__ == "__main__":
    print("| Method |", " | ".join(f"`{env}`" for env in ENVS), "|")
    for algo in ALGOS:
        means = [statistics.fmean(score(env, algo, seed) for seed in range(5)) for env in ENVS]
        print(f"| `{algo}` |", " | ".join(f"{mean:.3g}" for mean in means), "|", flush=True)
