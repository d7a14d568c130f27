"""A run folder. Only plain data and tensors are read from it, so it is safe to share."""

import csv
import json
import pickle
import platform
import re
import zipfile
from datetime import datetime
from importlib.metadata import version
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from toolkit.config import yaml_text
from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.files import replacing

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

FORMAT = 1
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
    "episodes": ("step", "seconds", "return", "length", "truncated"),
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
    ),
}


class Run:
    """An existing run. It can be passed wherever a path or an agent goes."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        if not (self.path / "run.json").is_file():
            raise UsageError(f"{self.path} is not a run folder: it has no run.json.")
        if self.info["format"] > FORMAT:
            raise UsageError(
                f"{self.path / 'run.json'} is from a newer rlcade. Upgrade to open it."
            )
        values = yaml_text.read(self.path / "config.yaml")
        try:
            self.config = Config.checked(values)
        except UsageError as error:
            raise UsageError(f"{self.path / 'config.yaml'}: {error}") from error

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @classmethod
    def create(cls, out: str | Path | None, config: Config, device: str) -> "Run":
        """Start a run in `out`, or in a fresh folder under `runs/`. Nothing is overwritten."""
        path = _fresh_folder(config) if out is None else Path(out).expanduser()
        check_unused(path)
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
        _write_json(path / "run.json", info)
        return cls(path)

    @property
    def info(self) -> dict[str, Any]:
        """The format, status, device and library versions."""
        path = self.path / "run.json"
        try:
            info = json.loads(path.read_bytes())
            return info | {"format": int(info["format"])}
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{path} is damaged.") from error

    def update_info(self, **changes: Any) -> None:
        _write_json(self.path / "run.json", self.info | changes)

    def append(self, table: str, rows: list[dict[str, Any]]) -> None:
        with (self.path / f"{table}.csv").open("a", newline="") as file:
            csv.DictWriter(file, TABLES[table], lineterminator="\n").writerows(rows)

    def table(self, name: str) -> dict[str, np.ndarray]:
        """The columns of `episodes`, `evaluations` or `progress`. An empty cell is NaN."""
        path = self.path / f"{name}.csv"
        try:
            # A run that is still training may be part of the way through its last line.
            lines = path.read_text(encoding="utf-8-sig").split("\n")[:-1]
            header, *rows = filter(None, csv.reader(lines))
            cells = np.array([[cell or "nan" for cell in row] for row in rows], float)
            columns = dict(zip(header, cells.reshape(-1, len(header)).T, strict=True))
            return {column: columns[column] for column in TABLES[name]}
        except (ValueError, KeyError) as error:
            raise UsageError(f"{path} is damaged.") from error

    def model_path(self, latest: bool) -> Path:
        return self.path / ("model.zip" if latest else "best_model.zip")

    def save_model(self, model: "BaseAlgorithm", latest: bool) -> None:
        with replacing(self.model_path(latest)) as draft:
            model.save(draft)

    def read_weights(self, latest: bool) -> tuple[dict[str, Any], int]:
        """A saved agent's weights, and the steps that trained it. Nothing is unpickled."""
        import torch as th

        path = self.model_path(latest)
        if not path.exists():
            raise UsageError(f"{path} does not exist: the run has not saved that agent.")
        try:
            with zipfile.ZipFile(path) as archive, archive.open("policy.pth") as weights:
                steps = int(json.loads(archive.read("data"))["num_timesteps"])
                return th.load(weights, map_location="cpu", weights_only=True), steps
        except (
            zipfile.BadZipFile,
            pickle.UnpicklingError,
            KeyError,
            ValueError,
            RuntimeError,
        ) as error:
            raise UsageError(f"{path} is damaged, or holds more than tensors.") from error


def check_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} already exists and is not an empty folder. Choose another --out.")


def _fresh_folder(config: Config) -> Path:
    name = re.sub(r"[^\w.-]+", "-", f"{config.env.id}-{config.algo.name}")
    for number in count(1):
        path = Path("runs", f"{name}-{number}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return path


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n")
