"""What a run needs of an algorithm, whether it is deep, tabular or neither."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from toolkit.budget import Budget
from toolkit.config.schema import Config, EnvConfig
from toolkit.saving.checkpoints import Ring

if TYPE_CHECKING:
    from toolkit.loading import Player
    from toolkit.runs import Run


class Trainer(ABC):
    """An algorithm at work on an env. Its constructor raises if the two do not fit."""

    saved: tuple[str, ...] = ()  # what a checkpoint holds; see `toolkit.saving.snapshots`
    device = "cpu"
    finished = False  # it has its answer, whatever is left of the budget
    wants_log = False  # a row of progress is due, whatever share of the budget is spent

    def __init__(self, config: Config) -> None:
        self.config = config
        self.episodes: list[tuple[float, ...]] = []  # rows of episodes.csv, until they are written

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @abstractmethod
    def learn(self, budget: Budget, keep_going: Callable[[], bool]) -> None:
        """Train while `keep_going()`. Call it often, and only where a checkpoint would be whole."""

    @abstractmethod
    def player(self, env: EnvConfig) -> "Player":
        """The agent as it is now, to play the task or its harder variant."""

    @abstractmethod
    def serialise(self) -> bytes:
        """The agent as it is now, as the content of its file."""

    @abstractmethod
    def start_from(self, run: "Run") -> None:
        """Take over what another run's best agent has learned."""

    def threads(self) -> AbstractContextManager[None]:
        """Keep training and its evaluations to the config's `threads`."""
        return nullcontext()

    def read_demos(self) -> None:
        """Replay and check the log of games, for `imitate`."""
        raise NotImplementedError

    def imitate(self) -> str:
        """Learn from the log of games, and say what came of it."""
        raise NotImplementedError

    def statistics(self) -> dict[str, float]:
        """Figures since the last call, by their TensorBoard tags."""
        return {}

    def check(self) -> None:  # noqa: B027
        """Raise `DivergenceError` if what has been learned is not finite."""

    def rings(self) -> list[Ring]:
        """Large circular arrays, of which a checkpoint writes only the new rows."""
        return []

    def begin(self, run: "Run") -> None:  # noqa: B027
        """Write any further files that the saved agent needs."""

    def conclude(self, run: "Run") -> str | None:
        """Write any further files when training stops, and return any remark for the user."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release the envs."""
