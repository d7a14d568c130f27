"""Memory does not grow with the length of a run or a video."""

import tracemalloc

import psutil
import pytest

import toolkit
from toolkit.config.resolve import resolve
from toolkit.training import train_config


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("gridworld", {"steps": 50_000_000}),
        ("corners", {"algo": "dqn", "steps": 1_000_000, "n_envs": 512, "algo.batch_size": 8}),
    ],
)
def test_ten_times_the_usual_training(tmp_path, env, settings):
    """Both play episodes of a few steps, so whatever an episode leaves behind adds up."""
    sizes, config = [], resolve(env, settings, {"checkpoint_minutes": 0.01})
    train_config(
        config, tmp_path / "a", False, lambda _: sizes.append(psutil.Process().memory_info().rss)
    )
    assert min(sizes[-3:]) - max(sizes[:3]) < 10e6


def test_a_video_ten_times_as_long(tmp_path):
    peaks = []
    for pieces in (1, 4, 40):  # the first loads what the others use
        tracemalloc.start()
        toolkit.record(["tetris:dt10", "tetris:bcts"], tmp_path / "a.mp4", max_steps=pieces)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]
