"""Train the DQN and A2C presets on each game, a core each, and score them on fresh games.

python scripts/benchmarks/learning.py --out runs/learning
"""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

import toolkit

STEPS = {
    ("tetris-keys", "dqn"): 2_000_000,
    ("tetris-keys", "a2c"): 4_000_000,
    ("breakout", "dqn"): 2_500_000,
    ("breakout", "a2c"): 5_000_000,
    ("tetris", "a2c"): 400_000,
}


def learn(game: str, algorithm: str, seed: int, out: Path) -> None:
    import torch

    torch.set_num_threads(1)
    start = time.process_time()
    folder, steps = out / f"{game}-{algorithm}", STEPS[game, algorithm]
    run = toolkit.train(game, algorithm, steps=steps, seed=seed, out=folder, progress=False)
    minutes = (time.process_time() - start) / 60
    board = {"env.height": 10} if game == "tetris" else {}
    result = toolkit.evaluate(run, episodes=50, max_steps=27_000, overrides=board, progress=False)
    print(f"{folder}: {steps:,} steps in {minutes:.1f} CPU minutes. {result}", flush=True)


def main(out: Annotated[Path, typer.Option(help="A folder for the runs.")], seed: int = 0) -> None:
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(learn, game, algorithm, seed, out) for game, algorithm in STEPS]:
            job.result()
    for game in dict.fromkeys(game for game, _ in STEPS):
        print(f"{game}:random. {toolkit.evaluate(f'{game}:random', episodes=50)}")
        print(f"Wrote {toolkit.plot(sorted(out.glob(f'{game}-???')), out / f'{game}.png')}")


if __name__ == "__main__":
    typer.run(main)
