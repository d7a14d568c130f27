"""Train the Tetris preset on several seeds, and count lines per top-out on 10×10 and 10×20.

python scripts/benchmarks/tetris_scores.py --out runs/scores
python scripts/benchmarks/tetris_scores.py --agent tetris:pretrained --tall-lines 2000000
"""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

import toolkit

GAMES, PIECES = 32, 25_000  # in one round of evaluation


def train(seed: int, minutes: float, out: Path) -> Path:
    run, start = out / f"seed-{seed}", time.perf_counter()
    command = ["train", "tetris", f"--minutes={minutes}", f"--seed={seed}", f"--out={run}"]
    subprocess.run([sys.executable, "-m", "toolkit", *command], check=True, capture_output=True)
    seconds, steps = time.perf_counter() - start, toolkit.Run(run).info["steps"]
    print(f"{run}: {steps:,} steps; the whole command took {seconds:.0f} s", flush=True)
    return run


def measure(run: Path | str, height: int, enough_top_outs: int, enough_lines: float) -> float:
    """Play rounds of fresh games until either count is reached. Return the lines per top-out."""
    import torch

    torch.set_num_threads(1)
    lines, top_outs = 0.0, 0
    for seed in count():
        result = toolkit.evaluate(
            run,
            episodes=GAMES,
            max_steps=min(PIECES, round(2.5 * enough_lines / GAMES) + height * 3),
            seed=seed,
            overrides={"env.height": height},
            progress=False,
        )
        lines, top_outs = lines + sum(result.returns), top_outs + result.losses
        if top_outs >= enough_top_outs or lines >= enough_lines:
            break
    rate = f", {lines / top_outs:,.0f} lines per top-out" if top_outs else ""
    print(f"{run} on 10×{height}: {top_outs} top-outs in {lines:,.0f} lines{rate}", flush=True)
    return lines / max(top_outs, 1)


def main(
    out: Annotated[Path, typer.Option(help="A folder for the runs.")] = Path("runs/scores"),
    agent: Annotated[list[str] | None, typer.Option(help="Score this, and train none.")] = None,
    seeds: int = 3,
    minutes: float = 5,
    top_outs: int = 30,
    tall_lines: int = 200_000,
) -> None:
    runs: list[Any] = agent or [train(seed, minutes, out) for seed in range(seeds)]
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        short = [pool.submit(measure, run, 10, top_outs, 1e8) for run in runs]
        tall = [pool.submit(measure, run, 20, top_outs, tall_lines) for run in runs]
        median = statistics.median(job.result() for job in short)
        for job in tall:
            job.result()
    print(f"Median on 10×10: {median:,.0f} lines per top-out")


if __name__ == "__main__":
    typer.run(main)
