import pytest

import toolkit
from toolkit.config.resolve import resolve
from toolkit.plotting import figure_of


def test_the_curves_are_the_runs_numbers_and_capped_scores_are_marked(tetris_run):
    panels = {
        axes.get_title(loc="center").split(" (")[0]: axes for axes in figure_of([tetris_run]).axes
    }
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
    ("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")]
)
def test_a_run_with_no_rows_and_a_name_like_tex_is_plotted(tmp_path, suffix, start):
    run = toolkit.Run.create(tmp_path / r"_$\oops$", resolve("CartPole-v1"), "cpu")
    assert toolkit.plot(run, tmp_path / f"a{suffix}").read_bytes().startswith(start)
