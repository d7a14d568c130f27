"""A run folder. Only plain data and tensors are read from it, so it is safe to share."""

import csv
import platform
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from toolkit.config import yaml_text
from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.files import SCRATCH_PREFIX, reading, replacing, sync
from toolkit.folders import (
    FORMAT,
    claim_folder,
    lock_folder,
    read_config,
    read_info,
    write_config,
    write_json,
)

LIBRARIES = (
    "rlcade",
    "stable-baselines3",
    "sb3-contrib",
    "gymnasium",
    "ale-py",
    "torch",
    "numpy",
    "numba",
)
TABLES = {
    "episodes": ("step", "seconds", "return", "length", "truncated", "episode"),
    "evaluations": (
        *("step", "seconds", "mean", "stderr", "episodes", "truncated", "best"),
        *("probe_mean", "probe_stderr", "probe_truncated"),
    ),
    "progress": (
        "step",
        "seconds",
        "loss",
        "max_q",
        "value",
        "entropy_loss",
        "exploration_rate",
        "learning_rate",
        "value_error",
        "intrinsic_reward",
    ),
}


class Run:
    """An existing run. It can be passed wherever a path or an agent goes."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        if (self.path / "experiment.json").is_file():
            one = min(self.path.glob("seed-*"), default=self.path / "seed-0")
            raise UsageError(f"{self.path} holds a run for each seed. Name one, such as {one}.")
        if not (self.path / "run.json").is_file():
            raise UsageError(f"{self.path} is not a run folder: it has no run.json.")
        read_info(self.path / "run.json")
        self.config = read_config(self.path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @classmethod
    def create(cls, out: str | Path | None, config: Config, device: str) -> "Run":
        """Start a run in `out`, or in a fresh folder under `runs/`. Nothing is overwritten."""
        path = claim_folder(out, f"{config.env.id}-{config.algo.name}")
        path.mkdir(parents=True, exist_ok=True)
        with (path / "config.yaml").open("x", encoding="utf-8") as file:
            file.write(yaml_text.dump(config.model_dump()))
        for name, columns in TABLES.items():
            (path / f"{name}.csv").write_text(",".join(columns) + "\n")
        info = {
            "format": FORMAT,
            "status": "training",
            "started": datetime.now().astimezone().isoformat(timespec="seconds"),
            "device": device,
            "platform": platform.platform(),
            "versions": {"python": platform.python_version()}
            | {name: version(name) for name in LIBRARIES},
        }
        write_json(path / "run.json", info)
        return cls(path)

    @property
    def info(self) -> dict[str, Any]:
        """The format, status, device and library versions."""
        return {"status": None} | read_info(self.path / "run.json")

    @property
    def checkpoint_folder(self) -> Path:
        return self.path / "checkpoint"

    @property
    def events_path(self) -> Path:
        return self.path / "tensorboard" / "events.out.tfevents.rlcade"

    def has_finished(self, config: Config) -> bool:
        """Whether it has spent the budget of `config`."""
        return self.config.budget == config.budget and self.info["status"] == "finished"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the run's only writer."""
        with lock_folder(self.path):
            for folder in (self.path, self.checkpoint_folder, self.path / "stages"):
                for abandoned in folder.glob(f"{SCRATCH_PREFIX}*"):
                    shutil.rmtree(abandoned, ignore_errors=True)
            yield

    def reconfigure(self, config: Config, device: str) -> None:
        """Record the budget and the device with which a run goes on."""
        self.update_info(status="training", device=device)
        write_config(self.path, config)
        self.config = config

    def update_info(self, **changes: Any) -> None:
        write_json(self.path / "run.json", self.info | changes)

    def append(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        with (self.path / f"{table}.csv").open("a", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)

    def table(self, name: str) -> dict[str, np.ndarray]:
        """The columns of `episodes`, `evaluations` or `progress`. An empty cell is NaN."""
        with reading(path := self.path / f"{name}.csv"):
            # A run that is still training may be part of the way through its last line.
            lines = path.read_text(encoding="utf-8-sig").split("\n")[:-1]
            header, *rows = filter(None, csv.reader(lines))
            cells = np.array([[cell or "nan" for cell in row] for row in rows], float)
            columns = {"episode": np.arange(1.0, len(rows) + 1)}  # format 1 lacks these three
            columns |= dict.fromkeys(
                ["value_error", "intrinsic_reward"], np.full(len(rows), np.nan)
            )
            columns |= dict(zip(header, cells.reshape(-1, len(header)).T, strict=True))
            return {column: columns[column] for column in TABLES[name]}

    def sync_logs(self) -> dict[str, int]:
        """Make the logs durable. Return each table's lines, and the bytes of TensorBoard's."""
        sizes = {}
        for name in TABLES:
            sync(path := self.path / f"{name}.csv")
            with path.open("rb") as lines:
                sizes[name] = sum(1 for _ in lines)
        if self.events_path.exists():
            sync(self.events_path)
            sizes["events"] = self.events_path.stat().st_size
        return sizes

    def log_ends(self, sizes: dict[str, int]) -> dict[Path, int]:
        """Where each log ended when `sync_logs` returned `sizes`; with none, when it was new."""
        ends = {}
        for name in TABLES:
            with (path := self.path / f"{name}.csv").open("rb") as file:
                if not all(file.readline().endswith(b"\n") for _ in range(sizes.get(name, 1))):
                    raise UsageError(f"{path} is damaged: it has lost rows since the checkpoint.")
                ends[path] = file.tell()
        if self.events_path.exists():
            ends[self.events_path] = min(sizes.get("events", 0), self.events_path.stat().st_size)
        return ends

    def model_path(self, latest: bool) -> Path:
        return self.path / (("" if latest else "best_") + self.config.algo.agent_file)

    def saved_agent(self, latest: bool) -> Path:
        if not (path := self.model_path(latest)).exists():
            raise UsageError(f"{path} does not exist: the run has not saved that agent.")
        return path

    def save_agent(self, content: bytes, latest: bool) -> None:
        with replacing(self.model_path(latest)) as draft:
            draft.write_bytes(content)

    def stages(self) -> dict[int, Path]:
        """The agents kept from along the way, in the order of their steps."""
        files = self.path.glob(f"stages/*-{self.config.algo.agent_file}")
        steps = {file: file.name.partition("-")[0] for file in files}
        return dict(sorted((int(step), file) for file, step in steps.items() if step.isdecimal()))

    def save_stage(self, content: bytes, steps: int) -> None:
        with replacing(self.path / f"stages/{steps}-{self.config.algo.agent_file}") as draft:
            draft.write_bytes(content)

    def _repr_html_(self) -> str:
        from toolkit.reports.notebook import runs_html

        return runs_html(self)
