import os

import pytest
import torch as th
from hypothesis import settings

import toolkit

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
