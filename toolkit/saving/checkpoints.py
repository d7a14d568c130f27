"""A run's checkpoint on disk: one file that is replaced whole, and segments that never change."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from toolkit.files import read_arrays, reading, replacing
from toolkit.saving.snapshots import take, write_into

SEGMENT_BYTES = 64 << 20


class Ring(NamedTuple):
    """A circular array or tensor, in which row number `n` lies at `n % len(rows)`."""

    rows: Any
    written: int
    unsettled: int = 0  # so many of the newest rows may still be changed


class Segment(NamedTuple):
    serial: int  # of the checkpoint that wrote it
    ring: int
    start: int
    stop: int

    @property
    def name(self) -> str:
        return "replay-{:d}-{:d}-{:d}-{:d}.npz".format(*self)


class Checkpoints:
    """New segments are written first, then `state.npz`, and only then are old ones deleted.

    So whenever the process dies, `state.npz` and the segments that it lists are whole.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / "state.npz"
        self._segments: list[Segment] = []
        self._serial = 0

    def write(self, state: Any, rings: list[Ring]) -> None:
        self._serial += 1
        segments = [part for index, ring in enumerate(rings) for part in self._extend(index, ring)]
        arrays: dict[str, Any] = {}

        def set_aside(array: np.ndarray) -> dict[str, str]:
            arrays[name := str(len(arrays))] = array
            return {"$array": name}

        index = {"serial": self._serial, "segments": segments, "state": state}
        text = json.dumps(index, default=set_aside)
        with replacing(self.path) as draft:
            np.savez(draft, index=np.frombuffer(text.encode(), np.uint8), **arrays)
        self._segments, listed = segments, {segment.name for segment in segments}
        for path in self.path.parent.glob("replay-*.npz"):
            if path.name not in listed:
                path.unlink()

    def read(self) -> Any:
        arrays = read_arrays(self.path)
        with reading(self.path):
            index = json.loads(
                arrays["index"].tobytes(),
                object_hook=lambda part: arrays[part["$array"]] if "$array" in part else part,
            )
            self._segments = [Segment(*segment) for segment in index["segments"]]
            self._serial = int(index["serial"])
            return index["state"]

    def fill(self, rings: list[Ring]) -> None:
        """After `read`, put the segments back, oldest first."""
        for segment in self._segments:
            path = self.path.with_name(segment.name)
            with reading(path):
                write_into(_rows(rings[segment.ring], segment), read_arrays(path)["rows"])

    def _extend(self, index: int, ring: Ring) -> list[Segment]:
        """Write a ring's new rows, and return all the segments that it still needs."""
        size, oldest = len(ring.rows), max(ring.written - len(ring.rows), 0)
        kept = [part for part in self._segments if part.ring == index and part.stop > oldest]
        start = max(kept[-1].stop - ring.unsettled, oldest) if kept else oldest
        most = max(SEGMENT_BYTES // max(ring.rows[:1].nbytes, 1), 1)
        while start < ring.written:
            stop = min(ring.written, start + most, start - start % size + size)
            kept.append(segment := Segment(self._serial, index, start, stop))
            with replacing(self.path.with_name(segment.name)) as draft:
                np.savez(draft, rows=take(_rows(ring, segment)))
            start = stop
        return kept


def _rows(ring: Ring, segment: Segment) -> Any:
    first = segment.start % len(ring.rows)
    return ring.rows[first : first + segment.stop - segment.start]
