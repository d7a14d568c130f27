"""Tune from a deliberately poor config, and score the result on seeds that the study never used.

python scripts/benchmarks/tuning_gain.py
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
import yaml
from rich.console import Console
from rich.table import Table

import toolkit

SLOW = {"algo.learning_rate": 1e-4, "algo.gamma": 0.8}
TASKS: list[tuple[str, str, int, dict[str, Any]]] = [
    ("FrozenLake8x8-v1", "q-learning", 500_000, SLOW | {"algo.exploration_fraction": 0.02}),
    ("CartPole-v1", "dqn", 20_000, SLOW | {"algo.target_update_interval": 5000}),
]
HELD_OUT = range(100, 105)


def held_out_score(env: str, scratch: Path, **settings: Any) -> str:
    means = []
    for seed in HELD_OUT:
        with TemporaryDirectory(dir=scratch) as out:
            run = toolkit.train(env, seed=seed, out=out, progress=False, **settings)
            means.append(toolkit.evaluate(run, episodes=100, seed=seed, progress=False).mean)
    return f"{statistics.fmean(means):.3g} ± {statistics.stdev(means) / len(means) ** 0.5:.2g}"


def main(out: Annotated[Path | None, typer.Option(help="Keep the studies here.")] = None) -> None:
    table = Table("Task", "Poor config", "Tuned from it", "Preset", "Tuning took", box=None)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        for env, algo, steps, settings in TASKS:
            poor = scratch / "poor.yaml"
            poor.write_text(yaml.dump({"algo": algo, "steps": steps} | settings))
            start = time.perf_counter()
            tuned = toolkit.tune(env, config=poor, out=(out or scratch) / env, progress=False)
            took = f"{time.perf_counter() - start:.0f} s"
            assert not set(HELD_OUT) & {seed for trial in tuned.trials for seed in trial.seeds}
            assert not set(HELD_OUT) & set(tuned.winner.seeds)
            scores = [held_out_score(env, scratch, config=file) for file in (poor, tuned.best_path)]
            preset = held_out_score(env, scratch, algo=algo, steps=steps)
            table.add_row(f"{algo} on {env}, {steps:,} steps", *scores, preset, took)
    table.title = f"Mean return ± standard error over {len(HELD_OUT)} training seeds"
    Console(width=130).print(table)


if __name__ == "__main__":
    typer.run(main)
