import tracemalloc

import numpy as np
import pytest
from imageio_ffmpeg import read_frames

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit.viewing.video import write_video


def frames_of(path):
    reader = read_frames(path)
    width, height = next(reader)["size"]
    return [np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader]


@pytest.mark.parametrize("suffix", [".mp4", ".GIF"])
def test_frames_keep_their_order_and_colours_whatever_the_path(tmp_path, suffix):
    colours = [(250, 20, 20), (20, 250, 20), (20, 20, 250)]
    path = tmp_path / "새 폴더 100%d" / f"-a:b{suffix}"
    write_video((np.full((21, 33, 3), colour, np.uint8) for colour in colours), path, 10)
    assert [each.name for each in path.parent.iterdir()] == [path.name]
    decoded = [frame[8, 8] for frame in frames_of(path.rename(tmp_path / f"plain{suffix}"))]
    assert np.abs(np.subtract(decoded, colours)).max() <= 4


def test_frames_are_streamed(tmp_path):
    tracemalloc.start()
    write_video((np.full((200, 200, 3), i, np.uint8) for i in range(250)), tmp_path / "a.gif", 25)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * 200 * 200 * 3


def test_a_failure_leaves_the_old_video(tmp_path):
    def frames():
        yield np.zeros((16, 16, 3), np.uint8)
        raise RuntimeError("the env broke")

    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(RuntimeError, match="the env broke"):
        write_video(frames(), tmp_path / "a.mp4", 30)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_video_shows_the_first_game_that_evaluate_plays(tmp_path):
    arguments = {"seed": 2, "overrides": {"env.height": 4}}
    recording = toolkit.record("tetris:bcts", tmp_path / "a.mp4", **arguments)
    result = toolkit.evaluate("tetris:bcts", **arguments)
    assert (recording.score, recording.steps) == (result.returns[0], result.lengths[0])
    assert not recording.truncated
    assert len(frames_of(recording.path)) > 2 * recording.steps


def test_a_capped_video_says_so(tetris_run, tmp_path):
    assert "cut short after 3 pieces" in str(
        toolkit.record(tetris_run, tmp_path / "a.gif", max_steps=3)
    )


def test_any_env_that_renders_is_filmed_and_one_that_does_not_says_so(tmp_path):
    recording = toolkit.record("CartPole-v1:random", tmp_path / "a.mp4")
    assert len(frames_of(recording.path)) == recording.steps + 50
    with pytest.raises(toolkit.UsageError, match="render"):
        toolkit.record("Doors-v0:random", tmp_path / "b.mp4")


def test_agents_side_by_side_play_the_game_that_each_would_alone(tmp_path):
    names, arguments = (
        ["tetris:bcts", "tetris:random"],
        {"overrides": {"env.height": 4}, "max_steps": 8},
    )
    both = toolkit.record(names, tmp_path / "both.mp4", **arguments)
    alone = [toolkit.record(name, tmp_path / f"{name[7:]}.mp4", **arguments) for name in names]
    assert [(name, game.score, game.steps) for name, game in both.games] == [
        (name, game.score, game.steps) for name, game in zip(names, alone, strict=True)
    ]
    film, longest = frames_of(both.path), frames_of(alone[0].path)
    assert len(film) == len(longest)
    height, width, _ = longest[-1].shape
    assert np.abs(film[-1][-height:, :width] - longest[-1].astype(int)).mean() < 4


def test_checkpoints_run_from_the_untrained_agent_to_the_last(tmp_path):
    run = toolkit.train("windy", steps=100_000, out=tmp_path / "a", progress=False)
    games = toolkit.record(run, tmp_path / "a.mp4", checkpoints=True, max_steps=30).games
    steps = [int(name.removesuffix(" steps").replace(",", "")) for name, _ in games]
    assert steps == pytest.approx(range(0, 100_001, 20_000), abs=1000)
    assert (games[0][1].score, games[-1][1].truncated) == (-30, False)
