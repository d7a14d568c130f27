import numpy as np
import pytest

from custom_envs.canvas import WHITE, pygame, to_array
from custom_envs.tetris.env import TetrisEnv
from custom_envs.tetris.pieces import NAMES
from custom_envs.tetris.scene import PIECE_COLOURS


def holding(name, render_mode="rgb_array", **options):
    env = TetrisEnv(render_mode, **options)
    env.reset(seed=0)
    env.batch.games["piece"] = NAMES.index(name)
    return env


def rows_coloured(frame, colour):
    """In the left half, which is clear of the side panel."""
    return np.nonzero((frame[:, : frame.shape[1] // 2] == colour).all(axis=2))[0]


def test_a_piece_falls_to_where_it_locks():
    env = holding("T")
    heights = [rows_coloured(frame, PIECE_COLOURS["T"]).max() for frame in env.render_move(0)]
    assert len(heights) > 5
    assert (np.diff(heights) > 0).all()
    assert not env.board.any()
    env.step(0)
    assert rows_coloured(env.render(), PIECE_COLOURS["T"]).max() == heights[-1]


def test_a_full_line_flashes():
    env = holding("I")
    env.board[-1, 4:] = 1
    first, *_, last = env.render_move(0)
    assert not len(rows_coloured(first, (255, 255, 255)))
    assert len(rows_coloured(last, (255, 255, 255)))


@pytest.mark.parametrize(("height", "width"), [(4, 4), (20, 10), (200, 30), (4, 30)])
def test_frames_keep_one_size_until_the_game_over_banner(height, width):
    env = holding("I", height=height, width=width, preview=True)
    env.board[3:, 1:] = 1
    shapes, over = {env.render().shape}, False
    while not over:
        shapes |= {frame.shape for frame in env.render_move(1)}
        over = env.step(1)[2]
    assert shapes == {env.render().shape}
    assert len(rows_coloured(env.render(), WHITE)) or min(height, width) == 4


def test_text():
    env = holding("L", "ansi", height=4, width=5)
    env.step(1)
    assert env.render().splitlines()[1:] == [".....", ".....", "...L.", ".LLL."]


def test_the_window_shows_the_game():
    with holding("O", "human", height=4) as env:
        env.step(0)
        assert (to_array(pygame.display.get_surface()) == env.batch.draw(0)).all()
    assert not pygame.display.get_init()


def test_drawing_survives_another_env_quitting_pygame():
    env = holding("O")
    before = env.render()
    for _ in range(2):
        pygame.quit()
        assert (env.render() == before).all()
