"""`tetris-keys` with and without a scripted player's log, in equal time on one core.

python scripts/benchmarks/demos.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import toolkit


def main(algo: str = "dqn", minutes: float = 0.5, seed: int = 0, seeds: int = 3) -> None:
    """The time includes imitation."""
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "scripted.jsonl")
        print(
            toolkit.evaluate(
                "tetris-keys:dellacherie", episodes=100, max_steps=1000, seed=9, save=log
            )
        )
        for name, demos in [("without", None), ("with", log)]:
            experiment = toolkit.train(
                "tetris-keys",
                algo,
                minutes=minutes,
                seed=seed,
                seeds=seeds,
                workers=1,
                demos=demos,
                overrides={"threads": 1},
                out=Path(scratch, name),
                progress=False,
            )
            print(f"{algo} {name} the log.", toolkit.evaluate(experiment, episodes=50), flush=True)


if __name__ == "__main__":
    typer.run(main)
