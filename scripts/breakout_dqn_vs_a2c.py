"""DQN against actor-critic on Breakout, from pixels."""

from dqn_vs_a2c import Minutes, Out, Quick, Seeds, compare

from toolkit.cli import run_script


def main(
    minutes: Minutes = 5, seed: int = 0, seeds: Seeds = None, out: Out = None, quick: Quick = False
) -> None:
    """Train both agents, compare their curves, and film them."""
    compare("breakout", {"dqn": {}, "a2c": {}}, minutes, seed, seeds, out, quick)


if __name__ == "__main__":
    run_script(main)
