"""The `rlcade` command. It parses, calls the Python API and prints."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from toolkit.cli import playing, results, training, tuning
from toolkit.errors import DivergenceError, UsageError
from toolkit.registry import GAMES, catalogue

app = typer.Typer(
    help="Train, evaluate and film reinforcement-learning agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command("list")
def list_names() -> None:
    """Show the games, algorithms and built-in agents."""
    names = catalogue()
    print("Games")
    for name, game in GAMES.items():
        print(f"  {name:<16}{game.id:<28}{game.summary}")
    print("  Any Gymnasium id with discrete actions works too, such as CartPole-v1.")
    print("Algorithms", *names["algorithms"], sep="\n  ")
    print("Built-in agents", *names["agents"], sep="\n  ")


app.command()(training.train)
app.command()(training.resume)
app.command()(tuning.tune)
app.command()(playing.evaluate)
app.command()(playing.record)
app.command()(playing.watch)
app.command()(playing.play)
app.command()(results.show)
app.command()(results.plot)
app.command()(results.report)


def main(arguments: list[str] | None = None) -> None:
    _run(lambda: app(arguments, prog_name="rlcade"))


def run_script(function: Callable[..., None]) -> None:
    """Run a function as a command of its own, whose mistakes are reported as `rlcade`'s are."""
    _run(lambda: typer.run(function))


def _run(command: Callable[[], object]) -> None:
    # So that my_module:MyEnv-v0 finds a my_module.py here. It goes last, to shadow nothing.
    sys.path.append(str(Path.cwd()))
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # other envs import pygame too
    gc.set_threshold(10_000)  # at Python's 700, collections take a sixth of the start-up
    try:
        command()
    except (UsageError, OSError, DivergenceError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, DivergenceError) else 2)
