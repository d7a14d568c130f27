"""DQN against actor-critic on Tetris, from the image of the board and by key press."""

from typing import Annotated

from dqn_vs_a2c import Minutes, Out, Quick, Seeds, compare
from typer import Option

from toolkit.cli import run_script

LAYERS = "algo.policy_kwargs.features_extractor_kwargs.layers"


def main(
    placement: Annotated[bool, Option("--placement", help="One action a piece.")] = False,
    minutes: Minutes = 5,
    seed: int = 0,
    seeds: Seeds = None,
    out: Out = None,
    quick: Quick = False,
) -> None:
    """Train both agents, compare their curves, and film them."""
    if placement:
        settings = {"dqn": {LAYERS: 3, "algo.gamma": 0.95}, "a2c": {LAYERS: 3, "algo.gamma": 0.9}}
        compare("tetris", settings, minutes, seed, seeds, out, quick)
    else:
        shared = {LAYERS: 4, "algo.gamma": 0.7}  # A2C's critic always has a squared loss
        both = {"dqn": shared | {"algo.loss": "squared"}, "a2c": shared}
        compare("tetris-keys", both, minutes, seed, seeds, out, quick)  # type: ignore[arg-type]


if __name__ == "__main__":
    run_script(main)
