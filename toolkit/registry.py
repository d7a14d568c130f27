"""The games and algorithms that have short names. A new one is a line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path


@dataclass(frozen=True)
class Game:
    """What the toolkit knows of an env. Other Gymnasium ids get the defaults."""

    id: str
    summary: str = ""
    native: bool = True  # it has a vector env of its own, with same-step autoreset
    options: Mapping[str, str] = field(default_factory=dict)  # arguments that the name implies
    algorithm: str = "dqn"
    preset: str | None = None  # the name of its presets, if not its own
    played_as: str | None = None  # what a person gets in its place
    play_options: Mapping[str, str] = field(default_factory=dict)  # a person's defaults
    obs_type: str | None = None  # the env's default, which is part of a preset's name
    agents: Mapping[str, str] = field(default_factory=dict)  # built in, besides `random`
    pretrained: bool = False  # `toolkit/pretrained` holds a run for it
    score_name: str = "return"
    step_name: str = "steps"
    # What a loss is called, in a game that good play never ends. Its score grows with the cap.
    loss_name: str | None = None
    success_name: str | None = None  # what `info["is_success"]` means
    evaluation_steps: int | None = None  # default caps; None is the env's own time limit
    video_steps: int | None = None
    is_grid: bool = False  # it takes a `layout`
    discount: float | None = None  # where γ is part of the task


_grid = partial(Game, is_grid=True, video_steps=200)
GAMES = {
    "gridworld": _grid(
        "rlcade/GridWorld-v0", "A goal and two traps", algorithm="q-learning", discount=0.9
    ),
    "corners": _grid(
        "rlcade/CornerGridWorld-v0",
        "Reach either corner",
        algorithm="value-iteration",
        discount=0.9,
    ),
    "windy": _grid(
        "rlcade/WindyGridWorld-v0", "Cross an upward wind", algorithm="sarsa", discount=1
    ),
    "tetris": Game(
        "rlcade/Tetris-v0",
        "Tetris, one action a piece",
        obs_type="afterstates",
        agents={
            "dellacherie": "toolkit.agents.tetris_controller:dellacherie",
            "bcts": "toolkit.agents.tetris_controller:bcts",
            "dt10": "toolkit.agents.tetris_controller:dt10",
        },
        pretrained=True,
        score_name="lines",
        step_name="pieces",
        loss_name="top-out",
        evaluation_steps=5_000,
        video_steps=200,
        played_as="tetris-keys",
    ),
    "tetris-keys": Game(
        "rlcade/TetrisKeys-v0",
        "Tetris, one action a key press",
        obs_type="board",
        agents={"dellacherie": "toolkit.agents.tetris_keys:KeysController"},
        pretrained=True,
        score_name="lines",
        loss_name="top-out",
        evaluation_steps=20_000,
        video_steps=600,
    ),
    "breakout": Game(
        "rlcade/Breakout-v0",
        "Breakout",
        obs_type="pixels",
        pretrained=True,
        score_name="points",
        evaluation_steps=27_000,
        video_steps=1_000,
    ),
    "atari-breakout": Game(
        "rlcade/Atari-v0",
        "Atari Breakout; atari-NAME is any ALE game",
        options={"game": "breakout"},
        preset="atari",
        score_name="points",
        evaluation_steps=27_000,
        video_steps=2_000,
    ),
    "mario": Game(
        "rlcade/Mario-v0",
        "Super Mario Bros., with the mario extra",
        native=False,
        score_name="distance",
        success_name="flag",
        evaluation_steps=2_500,
        video_steps=1_000,
        play_options={"buttons": "complex"},
    ),
}

ALGORITHMS = {
    "dqn": "toolkit.config.dqn:DQNConfig",
    "a2c": "toolkit.config.actor_critic:A2CConfig",
    "ppo": "toolkit.config.actor_critic:PPOConfig",
    "qrdqn": "toolkit.config.dqn:QRDQNConfig",
    "recurrent-ppo": "toolkit.config.actor_critic:RecurrentPPOConfig",
    "policy-evaluation": "toolkit.config.planners:PolicyEvaluationConfig",
    "policy-iteration": "toolkit.config.planners:PolicyIterationConfig",
    "value-iteration": "toolkit.config.planners:ValueIterationConfig",
    "monte-carlo-prediction": "toolkit.config.tabular:MonteCarloPredictionConfig",
    "td-prediction": "toolkit.config.tabular:TDPredictionConfig",
    "monte-carlo": "toolkit.config.tabular:MonteCarloConfig",
    "sarsa": "toolkit.config.tabular:TDControlConfig",
    "expected-sarsa": "toolkit.config.tabular:TDControlConfig",
    "q-learning": "toolkit.config.tabular:TDControlConfig",
    "double-q": "toolkit.config.tabular:TDControlConfig",
    "reinforce": "toolkit.config.tabular:PolicyGradientConfig",
    "actor-critic": "toolkit.config.tabular:PolicyGradientConfig",
    "cross-entropy": "toolkit.config.cross_entropy:CrossEntropyConfig",
}


def short_name(env_id: str) -> str:
    """A game's short name, however it was named. Other ids are returned as they are."""
    names = {game.id: name for name, game in GAMES.items() if not game.options}
    return names.get(env_id.removeprefix("custom_envs:"), env_id)


def find_game(env_id: str) -> Game:
    if env_id.startswith("atari-"):
        rom = env_id.removeprefix("atari-").replace("-", "_")
        return replace(GAMES["atari-breakout"], options={"game": rom})
    return GAMES.get(short_name(env_id)) or Game(env_id, native=False)


def agent_folder(name: str | PathLike[str]) -> Path:
    """Where the run of `GAME:pretrained` is. Any other name is a path already."""
    game, _, kind = fspath(name).rpartition(":")
    if kind == "pretrained" and find_game(game).pretrained:
        return Path(__file__).with_name("pretrained") / short_name(game)
    return Path(name).expanduser()


def catalogue() -> dict[str, list[str]]:
    """The names of the games, the algorithms and the built-in agents."""
    return {
        "games": list(GAMES),
        "algorithms": list(ALGORITHMS),
        "agents": [
            f"{name}:{agent}"
            for name, game in GAMES.items()
            for agent in ["random", *game.agents, *["pretrained"] * game.pretrained]
        ],
    }
