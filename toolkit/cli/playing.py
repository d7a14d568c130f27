"""The commands that play games."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import (
    AgentName,
    Assignments,
    Device,
    EnvId,
    Latest,
    Overlay,
    Saliency,
    Save,
    Seed,
    count,
    overrides_of,
)
from toolkit.registry import find_game


def evaluate(
    agent: AgentName,
    episodes: Annotated[int, count("Games to play.")] = 20,
    max_steps: Annotated[int | None, count("The cap on a game. Each game has a default.")] = None,
    seed: Seed = 0,
    assignments: Assignments = None,
    env: EnvId = None,
    latest: Latest = False,
    device: Device = "auto",
    save: Save = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score an agent on seeded games."""
    result = toolkit.evaluate(
        agent,
        episodes=episodes,
        max_steps=max_steps,
        seed=seed,
        overrides=overrides_of(assignments),
        env=env,
        latest=latest,
        device=device,
        save=save,
    )
    print(json.dumps(result.as_dict()) if as_json else result)


def record(
    agents: Annotated[
        list[str], Argument(metavar="AGENT...", help="Runs, experiments or built-in agents.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="An .mp4 or a .gif.")],
    checkpoints: Annotated[
        bool, Option("--checkpoints", help="Film a run's agents from first to last.")
    ] = False,
    max_steps: Annotated[int | None, count("The cap on the game. Each game has a default.")] = None,
    overlay: Overlay = False,
    saliency: Saliency = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    env: EnvId = None,
    latest: Latest = False,
    device: Device = "auto",
) -> None:
    """Film an agent playing one game, or several side by side."""
    overrides = overrides_of(assignments)
    print(
        toolkit.record(
            agents,
            out,
            checkpoints=checkpoints,
            saliency=saliency,
            max_steps=max_steps,
            overlay=overlay,
            seed=seed,
            overrides=overrides,
            env=env,
            latest=latest,
            device=device,
        )
    )


def watch(
    agent: AgentName,
    overlay: Overlay = False,
    saliency: Saliency = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    env: EnvId = None,
    latest: Latest = False,
    device: Device = "auto",
) -> None:
    """Watch an agent in a window. P pauses, + and - change the speed, Esc quits."""
    overrides = overrides_of(assignments)
    toolkit.watch(
        agent,
        overlay=overlay,
        saliency=saliency,
        seed=seed,
        overrides=overrides,
        env=env,
        latest=latest,
        device=device,
    )


def play(
    env: Annotated[str, Argument(metavar="ENV", help="A game from `rlcade list`.")],
    seed: Annotated[int | None, count("Repeats the first game.")] = None,
    assignments: Assignments = None,
    save: Save = None,
) -> None:
    """Play a game with the arrows or WASD, and Space. P pauses, Esc quits."""
    scores = toolkit.play(env, seed=seed, overrides=overrides_of(assignments), save=save)
    print(f"{find_game(env).score_name.capitalize()}:", ", ".join(f"{score:g}" for score in scores))
