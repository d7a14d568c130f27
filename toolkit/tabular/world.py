"""What is needed to label a table and to draw it, saved so that showing a run needs no env."""

from dataclasses import dataclass, fields
from pathlib import Path

import gymnasium
import numpy as np

from custom_envs.grid.layout import GOAL, OPEN, START, TRAP, WALL, Layout
from custom_envs.grid.rules import MOVES
from custom_envs.table import TransitionTable
from toolkit.files import read_arrays, reading, replacing
from toolkit.tabular.states import States


@dataclass(frozen=True)
class World:
    names: np.ndarray  # of the actions
    lows: np.ndarray  # of the parts of an observation; on a grid, its row and column
    sizes: np.ndarray
    cells: np.ndarray  # as in `Layout`, and empty if the world is no grid
    wind: np.ndarray
    likeliest: np.ndarray  # on a grid, each state and action's likeliest next state
    ended: np.ndarray  # on a grid, the cells in which no move is ever made

    @classmethod
    def of(cls, env: gymnasium.Env, table: TransitionTable | None) -> "World":
        states, actions = States(env.observation_space), gymnasium.spaces.flatdim(env.action_space)
        layout, moves = _grid_of(env.unwrapped)
        meanings = moves or getattr(env.unwrapped, "get_action_meanings", list)()
        names = np.array(meanings if len(meanings) == actions else range(actions), str)
        nothing = np.zeros(0, int)
        if layout is None or (layout.cells.size, len(meanings)) != (states.count, actions):
            return cls(names, np.array(states.lows), np.array(states.sizes), *[nothing] * 4)

        ended, likeliest = np.isin(layout.cells.ravel(), [GOAL, WALL]), nothing
        if table is not None:
            ended[table.outcomes["next_state"][table.outcomes["terminated"]]] = True
            offsets = np.array([MOVES[name] for name in names]) @ [layout.cells.shape[1], 1]
            likeliest = _likeliest(table, np.arange(states.count)[:, None] + offsets)
        return cls(names, np.zeros(2, int), np.array(layout.cells.shape), *layout, likeliest, ended)

    @property
    def is_grid(self) -> bool:
        return self.cells.size > 0

    @property
    def layout(self) -> Layout:
        return Layout(self.cells, self.wind)

    def coordinates(self) -> dict[str, np.ndarray]:
        """Columns that say which state is which."""
        numbers = np.arange(self.sizes.prod())
        if len(self.sizes) == 1 and not self.lows.any():
            return {"state": numbers}
        names = ["row", "column"] if self.is_grid else [f"part_{i}" for i in range(len(self.sizes))]
        parts = np.array(np.unravel_index(numbers, tuple(self.sizes))) + self.lows[:, None]
        return {"state": numbers} | dict(zip(names, parts, strict=True))

    def path(self, actions: np.ndarray) -> list[int]:
        """The likeliest walk from the first start, until it ends or comes back to a cell."""
        state = int((self.cells == START).argmax())
        walk: dict[int, None] = {}  # an ordered set
        while self.likeliest.size and state not in walk and not self.ended[state]:
            walk[state] = None
            state = int(self.likeliest[state, actions[state]])
        return [*walk, state]

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            np.savez(draft, **vars(self))

    @classmethod
    def read(cls, path: Path) -> "World":
        arrays = read_arrays(path)
        with reading(path):
            return cls(*(arrays[field.name] for field in fields(cls)))


def _likeliest(table: TransitionTable, meant: np.ndarray) -> np.ndarray:
    """Each action's likeliest next state. Where a slip is as likely, it is the one `meant`."""
    first, counts, targets = table.first[:-1], np.diff(table.first), table.outcomes["next_state"]
    chances = table.outcomes["probability"] + 1e-9 * (targets == np.repeat(meant.ravel(), counts))
    highest = np.flatnonzero(chances == np.repeat(np.maximum.reduceat(chances, first), counts))
    return targets[highest[np.searchsorted(highest, first)]].reshape(meant.shape)


def _grid_of(env: gymnasium.Env) -> tuple[Layout | None, list[str] | None]:
    """The map and the moves of one of our worlds, a FrozenLake or the CliffWalking."""
    kinds = {kind.__name__ for kind in type(env).__mro__}
    if "GridWorldEnv" in kinds:
        return env.batch.layout, None  # type: ignore[attr-defined]
    if "FrozenLakeEnv" in kinds:
        lake = env.desc  # type: ignore[attr-defined]
        cells = np.select([lake == b"S", lake == b"G", lake == b"H"], [START, GOAL, TRAP], OPEN)
        names = ["left", "down", "right", "up"]
    elif "CliffWalkingEnv" in kinds:
        cells, names = np.full((4, 12), OPEN), ["up", "right", "down", "left"]
        cells[3] = [START, *[TRAP] * 10, GOAL]
    else:
        return None, None
    return Layout(cells.astype(np.uint8), np.zeros(cells.shape[1], int)), names
