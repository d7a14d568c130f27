"""What each move does in each cell. The table built here is the whole of the rules."""

from typing import NamedTuple

import numpy as np
from numba import njit

from custom_envs.grid.layout import GOAL, START, TRAP, WALL, Layout
from custom_envs.table import OUTCOME, TransitionTable

MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
}


class Rules(NamedTuple):
    step_reward: float
    goal_reward: float
    trap_reward: float
    trap_ends: bool
    king_moves: bool
    stochastic_wind: bool
    slip: float

    @property
    def moves(self) -> dict[str, tuple[int, int]]:
        return dict(list(MOVES.items())[: 8 if self.king_moves else 4])

    def most_outcomes(self, layout: Layout) -> int:
        each = (3 if self.slip else 1) * (3 if self.stochastic_wind else 1)
        return layout.cells.size * len(self.moves) * each


def build_table(layout: Layout, rules: Rules) -> TransitionTable:
    moves = np.array(list(rules.moves.values()))
    first = np.zeros(layout.cells.size * len(moves) + 1, np.int64)
    outcomes = np.empty(rules.most_outcomes(layout), OUTCOME)  # what stays unwritten costs nothing
    _tabulate(layout.cells, layout.wind, rules, moves, first, outcomes)
    starts = (layout.cells == START).ravel()
    return TransitionTable(len(moves), first, outcomes[: first[-1]], starts / starts.sum())


@njit(cache=True, inline="always")
def _landing(
    cells: np.ndarray, row: int, column: int, down: int, across: int, wind: int
) -> tuple[int, int]:
    """The move and the wind add up, and the border holds the result. Walls stop either."""
    lowest, rightmost = cells.shape[0] - 1, cells.shape[1] - 1
    to_row, to_column = min(max(row + down, 0), lowest), min(max(column + across, 0), rightmost)
    if cells[to_row, to_column] == WALL:
        to_row, to_column, down = row, column, 0
    blown_to = min(max(row + down - wind, 0), lowest)
    way = 1 if blown_to > to_row else -1
    while to_row != blown_to and cells[to_row + way, to_column] != WALL:
        to_row += way
    return to_row, to_column


@njit(cache=True, inline="always")
def _ends(cell: int, rules: Rules) -> bool:
    return cell == GOAL or (cell == TRAP and rules.trap_ends)


@njit(cache=True)
def _tabulate(
    cells: np.ndarray,
    winds: np.ndarray,
    rules: Rules,
    moves: np.ndarray,
    first: np.ndarray,
    outcomes: np.ndarray,
) -> None:
    columns, count = cells.shape[1], 0
    for pair in range(len(first) - 1):
        state, action = divmod(pair, len(moves))
        row, column = divmod(state, columns)
        if cells[row, column] == WALL or _ends(cells[row, column], rules):
            stay = outcomes[count]
            stay.probability, stay.next_state, stay.reward, stay.terminated = 1, state, 0, True
            first[pair + 1] = count = count + 1
            continue

        down, across = moves[action, 0], moves[action, 1]
        gust = 1 if rules.stochastic_wind and winds[column] else 0
        for chance, (go_down, go_across) in (
            (1 - rules.slip, (down, across)),
            (rules.slip / 2, (across, -down)),
            (rules.slip / 2, (-across, down)),
        ):
            if not chance:
                continue
            for wind in range(winds[column] - gust, winds[column] + gust + 1):
                to_row, to_column = _landing(cells, row, column, go_down, go_across, wind)
                index, next_state = first[pair], to_row * columns + to_column
                while index < count and outcomes[index].next_state != next_state:
                    index += 1
                outcome, cell = outcomes[index], cells[to_row, to_column]
                if index == count:
                    count += 1
                    outcome.probability, outcome.next_state = 0, next_state
                    outcome.terminated = _ends(cell, rules)
                    outcome.reward = (
                        rules.step_reward
                        + rules.goal_reward * (cell == GOAL)
                        + rules.trap_reward * (cell == TRAP)
                    )
                outcome.probability += chance / (2 * gust + 1)
        first[pair + 1] = count
