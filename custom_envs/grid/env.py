"""`rlcade/GridWorld-v0`, `rlcade/CornerGridWorld-v0` and `rlcade/WindyGridWorld-v0`."""

from collections.abc import Set
from typing import Any

import numpy as np

from custom_envs.batch import SingleGameEnv, VectorGameEnv
from custom_envs.grid.layout import GOAL, START, Layout, Source, read_layout
from custom_envs.grid.rules import Rules, build_table
from custom_envs.memory import check_memory
from custom_envs.options import check_flag, check_integer, check_number
from custom_envs.table import OUTCOME, TableBatch, TransitionTable

GRIDWORLD = """
S....
..T..
.TG..
.....
.....
"""
WINDY = """
..........
..........
..........
S......G..
..........
..........
..........
wind: 0 0 0 1 1 1 2 2 1 0
"""
STEP_COSTS = {"step_reward": -1, "goal_reward": 0}
LARGEST_REWARD = 1e12


class GridBatch(TableBatch):
    """Walks through one map. `GridWorldEnv` describes the options."""

    def __init__(
        self,
        count: int,
        /,
        *,
        layout: Source | Layout = GRIDWORLD,
        step_reward: float = 0,
        goal_reward: float = 1,
        trap_reward: float = -1,
        trap_ends: bool = False,
        king_moves: bool = False,
        stochastic_wind: bool = False,
        slip: float = 0,
    ) -> None:
        rewards = {"step": step_reward, "goal": goal_reward, "trap": trap_reward}
        for name, reward in rewards.items():
            check_number(f"{name}_reward", reward, -LARGEST_REWARD, LARGEST_REWARD)
        check_flag("trap_ends", trap_ends)
        check_flag("king_moves", king_moves)
        check_flag("stochastic_wind", stochastic_wind)
        check_number("slip", slip, 0, 1)
        self.layout = layout if isinstance(layout, Layout) else read_layout(layout)
        self.rules = Rules(
            float(step_reward),
            float(goal_reward),
            float(trap_reward),
            bool(trap_ends),
            bool(king_moves),
            bool(stochastic_wind),
            float(slip),
        )
        check_memory("this world's table", self.rules.most_outcomes(self.layout) * OUTCOME.itemsize)
        super().__init__(count, build_table(self.layout, self.rules))

    def draw(self, index: int) -> np.ndarray:
        from custom_envs.grid import drawing

        return drawing.picture(self.layout, *self.games[index][["state", "score"]].item())

    def text(self, index: int) -> str:
        cells = self.layout.cells.copy()
        cells.flat[self.games["state"][index]] = ord("@")
        return str(self.layout._replace(cells=cells))


class CornerBatch(GridBatch):
    def __init__(self, count: int, /, *, size: int | None = None, **options: Any) -> None:
        if "layout" not in options:
            size = 5 if size is None else size
            check_integer("size", size, 2, 4096)
            cells = np.full((size, size), START, np.uint8)
            cells[0, 0] = cells[-1, -1] = GOAL
            options["layout"] = Layout(cells, np.zeros(size, np.int64))
        elif size is not None:
            raise ValueError("give either size or layout")
        super().__init__(count, **STEP_COSTS | options)  # type: ignore[arg-type]


class WindyBatch(GridBatch):
    def __init__(self, count: int, /, **options: Any) -> None:
        super().__init__(count, **{"layout": WINDY} | STEP_COSTS | options)  # type: ignore[arg-type]


class GridWorldEnv(SingleGameEnv):
    """A walk on a map. `P[state][action]` lists (probability, next state, reward, terminated).

    ## Actions
    Up, right, down and left. King's moves add up-right, down-right, down-left and up-left. The wind
    of the column that the move starts in is added to the move. Walls and the border block both.

    ## Observations
    `row * columns + column`, from the top left.

    ## Rewards
    `step_reward` for every move, and `goal_reward` or `trap_reward` on top for landing on one.

    ## Start
    One of the map's starts, at random.

    ## End
    A goal is reached. There is no time limit.

    ## Arguments
    - `layout`: a map, as text, a list of rows or a file. By default 5×5, with two traps.
    - `step_reward` (0), `goal_reward` (1), `trap_reward` (-1).
    - `trap_ends` (False): a trap ends the episode too.
    - `king_moves` (False).
    - `stochastic_wind` (False): where there is wind, it is 1 weaker or 1 stronger a third of the
      time each.
    - `slip` (0): the chance that a move turns by a right angle, to either side.
    """

    metadata = SingleGameEnv.metadata | {"render_fps": 4}
    controls = "Arrows or WASD move. With king's moves, Q, E, Z and C are the diagonals."
    turn_based = True

    batch: GridBatch
    passes_options_to: tuple[type[GridBatch], ...] = (GridBatch,)

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(self.passes_options_to[0](1, **options), render_mode)

    @property
    def P(self) -> TransitionTable:  # noqa: N802  (Gymnasium's name)
        return self.batch.table

    @property
    def initial_state_distrib(self) -> np.ndarray:
        return self.batch.table.starts

    def get_action_meanings(self) -> list[str]:
        return list(self.batch.rules.moves)

    def keyboard_action(self, held: Set[str], pressed: str | None) -> int | None:
        """The move of the key that was just pressed. Without one, the world waits."""
        diagonals = {"e": "up-right", "c": "down-right", "z": "down-left", "q": "up-left"}
        name, names = diagonals.get(pressed or "", pressed), self.get_action_meanings()
        return names.index(name) if name in names else None


class CornerGridWorldEnv(GridWorldEnv):
    """`GridWorldEnv` with -1 a step, goals in two opposite corners, and a random start.

    `size` (5) is its side. With 4 it is Sutton and Barto's example 4.1.
    """

    passes_options_to = (CornerBatch, GridBatch)
    own_defaults = {"size": 5, "layout": None} | STEP_COSTS


class WindyGridWorldEnv(GridWorldEnv):
    """`GridWorldEnv` with -1 a step and the map of Sutton and Barto's example 6.5."""

    passes_options_to = (WindyBatch, GridBatch)
    own_defaults = {"layout": WINDY} | STEP_COSTS


class GridWorldVectorEnv(VectorGameEnv):
    """`num_envs` walks of `GridWorldEnv`, advanced by one compiled call."""

    batch_class = GridBatch


class CornerGridWorldVectorEnv(VectorGameEnv):
    batch_class = CornerBatch


class WindyGridWorldVectorEnv(VectorGameEnv):
    batch_class = WindyBatch
