"""From the name of an agent to the agent, and the env that it plays."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from gymnasium.spaces import flatdim
from gymnasium.vector import VectorEnv

from toolkit.agents.interface import Agent
from toolkit.agents.uniform import RandomAgent
from toolkit.config.resolve import env_options
from toolkit.config.schema import EnvConfig
from toolkit.envs import make_env, make_envs
from toolkit.errors import UsageError, unknown
from toolkit.registry import agent_folder, catalogue, find_game, short_name
from toolkit.runs import Run

AgentSource = str | PathLike[str] | Agent


@dataclass(frozen=True)
class Player:
    """An agent with its task."""

    agent: Agent
    env: EnvConfig
    trained_steps: int = 0
    # Where a trainer has the task's envs at hand, or faster ones, and its own default cap.
    lend_envs: Callable[[int], AbstractContextManager[VectorEnv]] | None = None
    step_cap: int | None = None

    @property
    def flatten(self) -> bool:
        """Whether observations that SB3 cannot take are to be flattened for this agent."""
        return not getattr(self.agent, "reads_any_space", False)

    def envs(self, count: int) -> AbstractContextManager[VectorEnv]:
        if self.lend_envs:
            return self.lend_envs(count)
        return closing(make_envs(self.env, count, self.flatten))


def load(
    agent: str | PathLike[str],
    *,
    overrides: Mapping[str, Any] | None = None,
    env: str | None = None,
    latest: bool = False,
    device: str = "auto",
    seed: int = 0,
) -> Agent:
    """The agent of a run folder, or a built-in one such as `"tetris:dellacherie"`.

    :param overrides: changes to the task, such as `{"env.height": 10}`.
    :param env: the env's id. A run on `my_module:MyEnv-v0` imports that module only if named here.
    :param latest: take the run's last agent, not its best.
    :param seed: for an agent that draws its actions.
    """
    return load_player(agent, overrides, env, latest, device, seed).agent


def load_player(
    source: AgentSource,
    overrides: Mapping[str, Any] | None,
    env: str | None,
    latest: bool,
    device: str,
    seed: int,
) -> Player:
    options = env_options(overrides or {})
    if isinstance(source, Agent):
        if env is None:
            raise UsageError("Name the env that this agent plays, as in env='tetris'.")
        task = EnvConfig(id=short_name(env)).with_options(options)
        return Player(source, task, getattr(source, "num_timesteps", 0))

    name = fspath(source)
    if (folder := agent_folder(name)).exists():
        run = Run(folder)
        return saved_player(run, run.saved_agent(latest), overrides, env, device, seed)

    game, _, kind = name.rpartition(":")
    if game and (kind == "random" or find_game(game).native):
        task = EnvConfig(id=short_name(env or game)).with_options(options)
        return Player(_built_in(name, kind, task, seed), task)
    if game:
        raise unknown("agent", name, catalogue()["agents"])
    raise UsageError(f"There is no run folder {name}. `rlcade list` shows the built-in agents.")


def name_of(source: AgentSource) -> str:
    """A short name, which gives away no more of a path than its end."""
    return (
        Path(source).absolute().name
        if isinstance(source, str | PathLike)
        else type(source).__name__
    )


def saved_player(
    run: Run,
    file: Path,
    overrides: Mapping[str, Any] | None,
    env: str | None,
    device: str,
    seed: int,
) -> Player:
    task = trusted_task(run.config.env, env).with_options(env_options(overrides or {}))
    agent = run.config.algo.load(file, task, device, seed)
    return Player(agent, task, agent.num_timesteps)


def trusted_task(saved: EnvConfig, named: str | None) -> EnvConfig:
    """A run's env. One that would import a module must be named by the user too."""
    if named is None and ":" in saved.id:
        raise UsageError(
            f"This run's env imports the module {saved.id.partition(':')[0]!r}. "
            f"If you trust it, name it again: --env {saved.id}"
        )
    return EnvConfig(id=short_name(named or saved.id)).with_options(saved.options)


def _built_in(name: str, kind: str, task: EnvConfig, seed: int) -> Agent:
    makers = find_game(task.id).agents
    if kind != "random" and kind not in makers:
        raise unknown("agent", name, catalogue()["agents"])
    with closing(make_env(task)) as env:
        if kind == "random":
            return RandomAgent(env.observation_space, flatdim(env.action_space), seed)
        return resolve_name(makers[kind])(env.observation_space)
