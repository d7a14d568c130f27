import os
import shlex
import sys

import pytest
import torch as th
from hypothesis import settings

import custom_envs  # noqa: F401  (registers the games)
import toolkit
from toolkit.cli import main

os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
th.set_num_threads(1)


@pytest.fixture(scope="session")
def tetris_run(tmp_path_factory):
    """The Tetris preset, trained briefly. Tests must not change it."""
    out = tmp_path_factory.mktemp("runs") / "테트리스 $1 [a] 100%"
    quick = {"eval.count": 2, "eval.episodes": 4, "eval.max_steps": 100}
    return toolkit.train("tetris", steps=40_000, overrides=quick, out=out, progress=False)


@pytest.fixture
def rlcade(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder, and return its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return stop.value.code, *capsys.readouterr()

    return call
