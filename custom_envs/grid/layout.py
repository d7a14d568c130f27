"""Reading a map: rows of cells, and a line for the wind."""

import io
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

OPEN, START, GOAL, TRAP, WALL = b".SGT#"
SYMBOLS = ". (open), S (start), G (goal), T (trap) or # (wall)"
MOST_CELLS = 4096 * 4096
MOST_WIND = 4096

Source = str | PathLike[str] | Sequence[str]


class Layout(NamedTuple):
    cells: np.ndarray  # (rows, columns) of `OPEN`, `START` and so on
    wind: np.ndarray  # how many cells each column pushes upward

    @property
    def landmarks(self) -> list[int]:
        """The symbols worth a letter in a picture. Starts are not, if they are everywhere."""
        return [GOAL, TRAP, START] if OPEN in self.cells else [GOAL, TRAP]

    def __str__(self) -> str:
        """The map in its plainest form."""
        lines = [row.tobytes().decode() for row in self.cells]
        if self.wind.any():
            lines.append("wind: " + " ".join(map(str, self.wind)))
        return "\n".join(lines) + "\n"


def names_a_file(source: object) -> bool:
    """A map has several lines or holds only cells. Any other text is a file's name."""
    if isinstance(source, str):
        return "\n" not in source and not re.fullmatch(r"[.SGT#\s]*", source)
    return isinstance(source, PathLike)


def read_layout(source: Source) -> Layout:
    """A map from its text, its list of rows or its file."""
    if isinstance(source, str | PathLike) and names_a_file(source):
        path = Path(source).expanduser()
        if not path.is_file():
            raise ValueError(f"layout {str(source)!r} is neither a file nor a map of {SYMBOLS}")
        content = path.read_bytes()
        wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # what PowerShell's > writes
        # Cells are ASCII, so a comment in any legacy encoding does no harm.
        return _parse(content.decode("utf-16" if wide else "utf-8", "replace"), str(path))
    if isinstance(source, list | tuple) and all(isinstance(row, str) for row in source):
        source = "\n".join(source)
    if not isinstance(source, str):
        raise ValueError(f"layout must be a map, a list of its rows or a file, not {source!r}")
    return _parse(source, "layout")


def _parse(text: str, name: str) -> Layout:
    rows: list[bytes] = []
    wind: list[re.Match[str]] | None = None
    number = wind_line = last_row = 0

    def mistake(line: int, index: int, problem: str) -> ValueError:
        return ValueError(f"{name}, line {line}, column {index + 1}: {problem}")

    for number, whole in enumerate(io.StringIO(text.removeprefix("\ufeff"), newline=None), 1):
        line = whole.partition(";")[0].rstrip()
        if label := re.match(r"\s*wind\s*:", line, re.IGNORECASE):
            if wind is not None:
                raise mistake(number, 0, f"the wind was already given on line {wind_line}")
            wind, wind_line = list(re.compile(r"[^\s,]+").finditer(line, label.end())), number
        elif line:
            if stray := re.search(r"[^.SGT#\s]", line):
                hint = " (a comment starts with ;)" if line.lstrip().startswith("#") else ""
                raise mistake(number, stray.start(), f"{stray[0]!r} is not {SYMBOLS}{hint}")
            parts = line.split()
            row = "".join(parts).encode()
            if 1 < len(parts) < len(row):
                gap = line.index(parts[0]) + len(parts[0])
                problem = "put a space between all cells or none (in YAML, write `layout: |`)"
                raise mistake(number, gap, problem)
            if rows and len(row) != len(rows[0]):
                cells = [cell.start() for cell in re.finditer(r"\S", line)]
                index = cells[len(rows[0])] if len(row) > len(rows[0]) else len(line)
                problem = f"this row has {len(row)} cells, and the first has {len(rows[0])}"
                raise mistake(number, index, problem)
            rows.append(row)
            last_row = number

    joined = b"".join(rows)
    for symbol, meaning in [(START, "start (S)"), (GOAL, "goal (G)")]:
        if symbol not in joined:
            raise mistake(max(last_row, 1), 0, f"the map ends here with no {meaning}")
    if len(joined) > MOST_CELLS:
        raise mistake(last_row, 0, f"a map has at most {MOST_CELLS:,} cells")
    columns = len(rows[0])
    for value in wind or []:
        if not re.fullmatch(r"[-+]?\d{1,4}", value[0]) or abs(int(value[0])) > MOST_WIND:
            problem = f"a wind is a whole number of cells up to {MOST_WIND}, not {value[0]!r}"
            raise mistake(wind_line, value.start(), problem)
    if wind is not None and len(wind) != columns:
        index = wind[columns].start() if len(wind) > columns else wind[-1].end() if wind else 0
        raise mistake(wind_line, index, f"there are {len(wind)} winds for {columns} columns")
    strengths = [int(value[0]) for value in wind] if wind else [0] * columns
    grid = np.frombuffer(bytearray(joined), np.uint8).reshape(-1, columns)
    return Layout(grid, np.array(strengths, np.int64))
