"""A log of games, one a line. A game is its seed and its actions, from which it is replayed."""

from os import PathLike
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeInt

from toolkit.config.schema import EnvConfig
from toolkit.envs import rules_of
from toolkit.errors import UsageError
from toolkit.files import output_path, reading, sync


class LoggedGame(BaseModel):
    env: EnvConfig  # its rules
    player: str
    seed: NonNegativeInt
    score: float
    actions: list[NonNegativeInt] = Field(min_length=1)


class GameLog:
    """Adds games to a log, which may already hold some under the same rules."""

    def __init__(self, path: str | PathLike[str], env: EnvConfig, player: str) -> None:
        self._path, self._rules, self._player = output_path(path, [".jsonl"]), rules_of(env), player
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if self._path.exists():
            read_games(self._path, [self._rules])
        self._path.open("a").close()  # so that nobody plays for a file that cannot be written

    def add(self, seed: int, actions: list[int], score: float) -> None:
        game = LoggedGame(
            env=self._rules, player=self._player, seed=seed, score=score, actions=actions
        )
        with self._path.open("a", encoding="utf-8") as file:
            # The line break comes first, since an editor may have dropped the last one.
            file.write("\n" * bool(file.tell()) + game.model_dump_json())
        sync(self._path)


def read_games(path: Path, rules: list[EnvConfig]) -> list[LoggedGame]:
    """A log's games, each of which must have been played under one of `rules`."""
    with reading(path, "is not UTF-8 text"):
        lines = path.read_text("utf-8-sig").split("\n")
    games = []
    for number, line in enumerate(lines, start=1):
        if line.strip():
            with reading(path, f"is not a log of games, or is damaged at line {number}"):
                games.append(game := LoggedGame.model_validate_json(line))
            if game.env not in rules:
                raise UsageError(
                    f"{path} holds a game of {game.env}, and these rules are {rules[0]}."
                )
    return games
