"""A table of values as text."""

import numpy as np

from custom_envs.grid.layout import START, WALL
from toolkit.tabular.agent import TableAgent
from toolkit.tabular.spreadsheets import policy_columns, q_columns
from toolkit.tabular.world import World

ARROWS = {
    **{"up": "↑", "right": "→", "down": "↓", "left": "←"},
    **{"up-right": "↗", "down-right": "↘", "down-left": "↙", "up-left": "↖"},
}
MOST_COLUMNS, MOST_STATES = 30, 1000  # the rest are in the CSV files


def describe(agent: TableAgent, world: World) -> str:
    if not world.is_grid:
        columns = q_columns(agent, world) | policy_columns(agent, world)
        shown = np.column_stack([_numbers(column[:MOST_STATES]) for column in columns.values()])
        more = len(agent.values) > MOST_STATES
        return (
            _aligned(np.vstack([list(columns), shown]))
            + f"\nThe first {MOST_STATES:,} states." * more
        )

    corner = np.s_[:MOST_COLUMNS, :MOST_COLUMNS]
    states = np.arange(world.cells.size).reshape(world.cells.shape)[corner]
    cells, ended = world.cells[corner], world.ended[states]
    letters = np.where(
        np.isin(cells, [WALL, *world.layout.landmarks]), cells.view("S1").astype(str), ""
    )
    arrows = np.array([ARROWS[name] for name in world.names])

    def grid(title: str, texts: np.ndarray) -> str:
        return f"{title}\n{_aligned(np.where(ended, letters, texts))}"

    greedy = "Greedy in these values" if agent.samples else "Policy"
    moves = np.where(ended, letters, np.char.add(letters, arrows[agent.actions[states]]))
    if world.wind.any():
        parts = [f"{greedy}\n{_aligned(np.vstack([moves, world.wind[:MOST_COLUMNS]]))}  wind"]
    else:
        parts = [grid(greedy, moves)]
    parts.append(grid("Values", _numbers(agent.values[states])))
    for arrow, name, q in zip(arrows, world.names, agent.q_values.T, strict=True):
        parts.append(grid(f"Q {arrow} {name}", _numbers(q[states])))
    if START in world.layout.landmarks and len(path := world.path(agent.actions)) > 1:
        ending = "ends after" if world.ended[path[-1]] else "comes back on itself after"
        parts.append(f"The greedy path from the start {ending} {len(path) - 1:,} steps.")
    if cells.size < world.cells.size:
        parts.append(f"These are the top left {len(cells)}×{cells.shape[1]} cells.")
    return "\n\n".join(parts)


def _numbers(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind != "f":
        return values.astype(str)
    largest = abs(values[np.isfinite(values)]).max(initial=0)
    return np.char.mod(f"%.{3 if largest < 2 else 2 if largest < 1000 else 0}f", values + 0.0)


def _aligned(texts: np.ndarray) -> str:
    padded = np.char.rjust(texts, np.char.str_len(texts).max(axis=0) + 2)
    return "\n".join(map("".join, padded))
