"""Q-values and policies as CSV files."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from toolkit.errors import UsageError
from toolkit.files import replacing
from toolkit.tabular.agent import TableAgent
from toolkit.tabular.world import World

ROWS_AT_ONCE = 50_000


def q_columns(agent: TableAgent, world: World) -> dict[str, np.ndarray]:
    return world.coordinates() | _by_action("q", agent.q_values, world)


def policy_columns(agent: TableAgent, world: World) -> dict[str, np.ndarray]:
    chances = {} if agent.policy is None else _by_action("p", agent.policy, world)
    return world.coordinates() | {"action": agent.actions, "value": agent.values} | chances


def write_columns(path: Path, columns: dict[str, np.ndarray]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for start in range(0, len(columns["state"]), ROWS_AT_ONCE):
            parts = [column[start : start + ROWS_AT_ONCE].tolist() for column in columns.values()]
            writer.writerows(zip(*parts, strict=True))


def read_policy(path: Path) -> list[Any]:
    """From a run or a file like its policy.csv: its `p_` columns, or failing those its actions."""
    path = path / "policy.csv" if path.is_dir() else path
    if not path.is_file():
        raise UsageError(
            f"algo.policy is uniform, a list, a run or a CSV file, and there is no {path}."
        )
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    # Where a spreadsheet writes 0,5 it separates with semicolons.
    separator = max(",;\t", key=next(filter(str.strip, lines), "").count)
    rows = [
        (line, row)
        for line, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1)
        if "".join(row).strip()
    ]
    header = [name.strip().lower() for name in rows[0][1]] if rows else []
    chances = [index for index, name in enumerate(header) if name.startswith("p_")]
    if "state" not in header or not (chances or "action" in header):
        raise UsageError(f"{path} must be UTF-8, and begin with a line such as: state,action")
    policy: dict[int, Any] = {}
    for line, row in rows[1:]:
        try:
            state = _whole(row[header.index("state")])
            choice = [_number(row[i]) for i in chances] or _whole(row[header.index("action")])
        except (IndexError, ValueError) as error:
            raise UsageError(f"{path}, line {line}: a number is missing or mistyped.") from error
        if policy.setdefault(state, choice) != choice:
            raise UsageError(f"{path}, line {line}: state {state} was given before.")
    if missing := set(range(len(policy))) - set(policy):
        raise UsageError(f"{path} has no row for state {min(missing)}.")
    return [policy[state] for state in range(len(policy))]


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _whole(cell: str) -> int:
    if "," in cell or not float(cell).is_integer():  # 1,000 is no decimal
        raise ValueError(cell)
    return int(float(cell))


def _by_action(prefix: str, table: np.ndarray, world: World) -> dict[str, np.ndarray]:
    distinct = len(set(world.names)) == len(world.names)
    names = world.names if distinct else range(len(world.names))
    return {f"{prefix}_{name}": column for name, column in zip(names, table.T, strict=True)}
