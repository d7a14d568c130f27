"""The windy gridworld exercise: SARSA and Q-learning at ε 0.1 and α 0.5.

It saves and prints each one's Q-values and policy, and draws their curves on one chart.
"""

from pathlib import Path

import typer

import toolkit
from toolkit.cli import run_script
from toolkit.runs import claim_folder

COURSEWORK = {
    "algo.learning_rate": 0.5,
    "algo.learning_rate_decay": 0,
    "algo.exploration_initial_eps": 0.1,
    "algo.exploration_final_eps": 0.1,
}


def main(
    out: Path | None = None,
    steps: int = 20_000,
    seed: int = 0,
    king_moves: bool = typer.Option(False, "--king-moves"),
    stochastic_wind: bool = typer.Option(False, "--stochastic-wind"),
) -> None:
    """Train both methods for STEPS each, into OUT or a fresh folder under runs/."""
    folder = claim_folder(out, "windy-gridworld")
    world = {"env.king_moves": king_moves, "env.stochastic_wind": stochastic_wind}
    runs = []
    for algo in ["sarsa", "q-learning"]:
        run = toolkit.train(
            "windy",
            algo,
            steps=steps,
            seed=seed,
            overrides=COURSEWORK | world,
            out=folder / algo,
            progress=False,
        )
        toolkit.draw(run, run.path / "values.png")
        print(toolkit.show(run), toolkit.evaluate(run), sep="\n")
        print(f"Saved q_values.csv, policy.csv and values.png in {run.path}.\n")
        runs.append(run)
    print(f"Wrote {toolkit.plot(runs, folder / 'curves.png')}.")


if __name__ == "__main__":
    run_script(main)
