"""The `rlcade` command. It parses, calls the Python API and prints."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import toolkit
from toolkit.errors import UsageError
from toolkit.registry import GAMES, catalogue, find_game

app = typer.Typer(
    help="Train, evaluate and film reinforcement-learning agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _whole_number(text: str) -> int:
    """Such as 1000, 1_000 or 1e3."""
    if not float(text).is_integer():
        raise ValueError(f"{text} is not a whole number")
    return int(float(text))


def _count(description: str) -> Any:
    return Option(parser=_whole_number, metavar="N", help=description)


AgentName = Annotated[
    str, Argument(metavar="AGENT", help="A run folder, or a built-in agent such as tetris:bcts.")
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting, such as env.height=10. Repeatable."),
]
EnvId = Annotated[str | None, Option(metavar="ID", help="The run's env, if its id has a module.")]
Latest = Annotated[bool, Option("--latest", help="Take the run's last agent, not its best.")]
Overlay = Annotated[bool, Option("--overlay", help="Show Q-values or probabilities.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Seed = Annotated[int, _count("Chooses the games.")]


@app.command("list")
def list_names() -> None:
    """Show the games, algorithms and built-in agents."""
    names = catalogue()
    print("Games")
    for name, game in GAMES.items():
        print(f"  {name:<16}{game.id:<22}{game.summary}")
    print("  Any Gymnasium id with discrete actions works too, such as CartPole-v1.")
    print("Algorithms", *names["algorithms"], sep="\n  ")
    print("Built-in agents", *names["agents"], sep="\n  ")


@app.command()
def train(
    env: Annotated[str, Argument(metavar="ENV", help="A short name or a Gymnasium id.")],
    algo: Annotated[str | None, Option(help="The algorithm. Each game has a default.")] = None,
    steps: Annotated[int | None, _count("The budget in env steps.")] = None,
    minutes: Annotated[float | None, Option(help="The budget in minutes of training.")] = None,
    seed: Annotated[int | None, _count("Seeds the whole run.  [default: 0]")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
    assignments: Assignments = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The new run folder.")] = None,
    film: Annotated[bool, Option("--record", help="Then film the best agent.")] = False,
) -> None:
    """Train an agent, and draw its learning curve."""
    run = toolkit.train(
        env,
        algo,
        steps=steps,
        minutes=minutes,
        seed=seed,
        device=device,
        config=config,
        overrides=_overrides(assignments),
        out=out,
    )
    print(f"Saved the agent in {run.path}.")
    print(f"Wrote {toolkit.plot(run, run.path / 'curve.png')}.")
    if film:
        print(toolkit.record(run, run.path / "replay.mp4", env=env, device=run.config.device))
    agent = [str(run.path), *(["--env", env] if ":" in run.config.env.id else [])]
    print("\nNext:")
    print(" ", _command("rlcade", "evaluate", *agent))
    print(" ", _command("rlcade", "record", *agent, "--out", str(run.path / "replay.gif")))
    print(" ", _command("rlcade", "watch", *agent))
    print(" ", _command("tensorboard", "--logdir", str(run.path)))


@app.command()
def evaluate(
    agent: AgentName,
    episodes: Annotated[int, _count("Games to play.")] = 20,
    max_steps: Annotated[int | None, _count("The cap on a game. Each game has a default.")] = None,
    seed: Seed = 0,
    assignments: Assignments = None,
    env: EnvId = None,
    latest: Latest = False,
    device: Device = "auto",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score an agent on seeded games."""
    result = toolkit.evaluate(
        agent,
        episodes=episodes,
        max_steps=max_steps,
        seed=seed,
        overrides=_overrides(assignments),
        env=env,
        latest=latest,
        device=device,
    )
    print(json.dumps(result.as_dict()) if as_json else result)


@app.command()
def record(
    agent: AgentName,
    out: Annotated[Path, Option(metavar="FILE", help="An .mp4 or a .gif.")],
    max_steps: Annotated[
        int | None, _count("The cap on the game. Each game has a default.")
    ] = None,
    overlay: Overlay = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    env: EnvId = None,
    latest: Latest = False,
    device: Device = "auto",
) -> None:
    """Film an agent playing one game."""
    overrides = _overrides(assignments)
    print(
        toolkit.record(
            agent,
            out,
            max_steps=max_steps,
            overlay=overlay,
            seed=seed,
            overrides=overrides,
            env=env,
            latest=latest,
            device=device,
        )
    )


@app.command()
def watch(
    agent: AgentName,
    overlay: Overlay = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    env: EnvId = None,
    latest: Latest = False,
    device: Device = "auto",
) -> None:
    """Watch an agent in a window. P pauses, + and - change the speed, Esc quits."""
    overrides = _overrides(assignments)
    toolkit.watch(
        agent,
        overlay=overlay,
        seed=seed,
        overrides=overrides,
        env=env,
        latest=latest,
        device=device,
    )


@app.command()
def play(
    env: Annotated[str, Argument(metavar="ENV", help="A game from `rlcade list`.")],
    seed: Annotated[int | None, _count("Repeats the first game.")] = None,
    assignments: Assignments = None,
) -> None:
    """Play a game with the arrows or WASD, and Space. P pauses, Esc quits."""
    scores = toolkit.play(env, seed=seed, overrides=_overrides(assignments))
    print(f"{find_game(env).score_name.capitalize()}:", ", ".join(f"{score:g}" for score in scores))


@app.command()
def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf.")],
) -> None:
    """Draw the learning curves of runs."""
    print(f"Wrote {toolkit.plot(runs, out)}.")


def main(arguments: list[str] | None = None) -> None:
    # So that my_module:MyEnv-v0 finds a my_module.py here. It goes last, to shadow nothing.
    sys.path.append(str(Path.cwd()))
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # other envs import pygame too
    try:
        app(arguments, prog_name="rlcade")
    except (UsageError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _overrides(assignments: list[str] | None) -> dict[str, Any]:
    from toolkit.config.yaml_text import parse_assignments

    return parse_assignments(assignments or [])


def _command(program: str, *arguments: str) -> str:
    """A line that can be pasted, whether or not this virtual environment is activated."""
    installed = shutil.which(program, path=Path(sys.executable).parent)
    if installed and installed != shutil.which(program):
        here = Path(installed).is_relative_to(Path.cwd())
        program = os.path.relpath(installed) if here else installed
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([program, *arguments])
