"""The exercise that `tetris_dqn_vs_a2c.py` and `breakout_dqn_vs_a2c.py` share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import toolkit
from toolkit.folders import claim_folder

Minutes = Annotated[float, Option(help="Of training, for each agent and seed.")]
Seeds = Annotated[int | None, Option(help="Train so many of each. A verdict takes at least 4.")]
Out = Annotated[Path | None, Option(help="By default a fresh folder under runs/.")]
Quick = Annotated[bool, Option("--quick", help="Only check that it all works, in seconds.")]

QUICK = {"steps": 256, "n_envs": 8, "eval.count": 2, "eval.episodes": 2, "eval.max_steps": 10}


def compare(
    game: str,
    settings: dict[str, dict[str, Any]],
    minutes: float,
    seed: int,
    seeds: int | None,
    out: Path | None,
    quick: bool,
) -> None:
    """Train an agent with each algorithm's `settings`, then compare and film the saved ones."""
    folder, cap = claim_folder(out, f"{game}-dqn-vs-a2c"), 10 if quick else None
    budget = QUICK if quick else {"minutes": minutes}
    for algo, overrides in settings.items():
        toolkit.train(
            game, algo, seed=seed, seeds=seeds, overrides=overrides | budget, out=folder / algo
        )

    saved = [folder / algo for algo in settings]  # from here on, the agents are loaded from disk
    print(f"Wrote {toolkit.plot(saved, folder / 'curves.png', x='time')}.")
    print(toolkit.record(saved, folder / "replay.mp4", max_steps=cap))
    print(f"Wrote {toolkit.report(saved, folder / 'report.html', max_steps=cap, x='time')}.")
