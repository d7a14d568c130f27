import numpy as np
import pytest

import toolkit
from toolkit.config.resolve import resolve
from toolkit.curves import Curve, Logs, over_seeds
from toolkit.plotting import Chart


def test_the_curves_are_the_runs_numbers_and_capped_scores_are_marked(tetris_run):
    panels = {axes.get_title().split(" (")[0]: axes for axes in Chart([tetris_run]).figure().axes}
    evaluations = tetris_run.table("evaluations")
    means, hollow = panels["Evaluation"].lines
    assert means.get_ydata().tolist() == evaluations["mean"].tolist()
    assert hollow.get_xdata().tolist() == evaluations["step"][evaluations["truncated"] > 0].tolist()
    assert (
        panels["Mean maximum Q"].lines[0].get_ydata()[-1]
        == tetris_run.table("progress")["max_q"][-1]
    )
    training = panels["Training games"].lines[0].get_ydata()
    assert training[-1] > training[0]


@pytest.mark.parametrize(
    ("x", "places"), [("steps", [0, 25, 40]), ("episodes", [0, 2, 3]), ("time", [0, 1.5, 9])]
)
def test_each_axis(tmp_path, x, places):
    run = toolkit.Run.create(tmp_path / "a", resolve("windy"), "cpu")
    run.append("episodes", [(10, 0.5, -10, 10, 0, 1), (20, 1, -8, 10, 0, 2), (40, 9, -3, 20, 0, 3)])
    run.append(
        "evaluations",
        [(*when, -1, 0, 1, 0, 0, "", "", "") for when in [(0, 0), (25, 1.5), (40, 9)]],
    )
    assert Logs(run).curve("evaluation", x).x.tolist() == places
    assert Logs(run).curve("reward", x).y.tolist() == [-10, -8, -3]
    finished = Logs(run).curve("episodes", x)
    assert dict(zip(finished.x, finished.y, strict=True)) == {10: 1, 20: 2, 40: 3}


def test_a_band_spans_the_seeds_and_one_that_lags_is_not_extrapolated():
    steps = np.array([0.0, 10, 20])
    band = over_seeds(
        [Curve.of(steps[:2], np.array([2.0, 8])), Curve.of(steps, np.array([0.0, 4, 5]))]
    )
    assert [band.low.tolist(), band.y.tolist(), band.high.tolist()] == [
        [0, 4, 5],
        [1, 6, 5],
        [2, 8, 5],
    ]
    assert band.partial.tolist() == [False, False, True]


def test_a_table_gets_its_own_panels(tmp_path):
    run = toolkit.train("windy", steps=3000, out=tmp_path / "a", progress=False)
    assert list(Chart([run]).panels) == ["evaluation", "reward", "episodes", "value-error"]


@pytest.mark.parametrize(
    ("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")]
)
def test_a_run_with_no_rows_and_a_name_like_tex_is_plotted(tmp_path, suffix, start):
    run = toolkit.Run.create(tmp_path / r"_$\oops$", resolve("CartPole-v1"), "cpu")
    assert toolkit.plot(run, tmp_path / f"a{suffix}").read_bytes().startswith(start)
