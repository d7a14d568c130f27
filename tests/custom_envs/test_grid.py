"""The map reader and the rules of the gridworlds."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import custom_envs  # noqa: F401
from custom_envs.grid.layout import read_layout
from custom_envs.table import TransitionTable

GRID, CORNERS, WINDY = (f"rlcade/{name}GridWorld-v0" for name in ["", "Corner", "Windy"])
UP, RIGHT, DOWN, LEFT = range(4)
STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]


def table(env_id, **options):
    return gymnasium.make(env_id, **options).unwrapped.P


@st.composite
def maps(draw):
    rows, columns = draw(st.integers(1, 5)), draw(st.integers(2, 5))
    others = draw(st.text("...T#SG", min_size=rows * columns - 2, max_size=rows * columns - 2))
    cells = "".join(draw(st.permutations("SG" + others)))
    wind = draw(st.lists(st.integers(-2, 2), min_size=columns, max_size=columns))
    return [cells[row * columns :][:columns] for row in range(rows)], wind


def test_gridworld_pays_for_the_goal_and_charges_for_traps():
    world = table(GRID)
    assert world[0][UP] == world[0][LEFT] == [(1, 0, 0, False)]
    assert world[2][DOWN] == [(1, 7, -1, False)]
    assert world[10][RIGHT] == [(1, 11, -1, False)]
    assert world[7][DOWN] == [(1, 12, 1, True)]
    assert table(GRID, trap_ends=True)[2][DOWN] == [(1, 7, -1, True)]


def test_corners_starts_anywhere_but_in_them():
    env = gymnasium.make(CORNERS, size=3)
    assert {env.reset(seed=seed)[0] for seed in range(100)} == set(range(1, 8))
    assert env.unwrapped.P[7][RIGHT] == [(1, 8, -1, True)]


def test_the_wind_is_that_of_the_column_that_the_move_starts_in():
    assert table(WINDY)[36][RIGHT] == [(1, 17, -1, False)]  # two rows above the goal
    assert table(WINDY)[32][RIGHT] == [(1, 33, -1, False)]
    gusty = table(WINDY, stochastic_wind=True)
    assert gusty[36][RIGHT] == [(1 / 3, state, -1, False) for state in (27, 17, 7)]
    assert gusty[32][RIGHT] == [(1, 33, -1, False)]


@given(maps(), st.booleans(), st.sampled_from([0, 0.3, 1]))
def test_the_table_is_that_of_a_slow_model(world, gusty, slip):
    rows, wind = world
    height, width = len(rows), len(wind)

    def land(row, column, down, across, blow):
        there = np.clip([row + down, column + across], 0, [height - 1, width - 1]).tolist()
        if rows[there[0]][there[1]] == "#":
            there, down = [row, column], 0
        aim = np.clip(row + down - blow, 0, height - 1)
        while (
            there[0] != aim and rows[(ahead := there[0] + np.sign(aim - there[0]))][there[1]] != "#"
        ):
            there[0] = ahead
        return there[0] * width + there[1]

    layout = [*rows, "wind: " + " ".join(map(str, wind))]
    ours = table(GRID, layout=layout, king_moves=True, stochastic_wind=gusty, slip=slip)
    cells = "".join(rows)
    for state in (state for state, cell in enumerate(cells) if cell not in "G#"):
        row, column = divmod(state, width)
        gusts = [-1, 0, 1] if gusty and wind[column] else [0]
        for action, (down, across) in enumerate(STEPS):
            expected = Counter()
            turns = {(down, across): 1 - slip, (across, -down): slip / 2, (-across, down): slip / 2}
            for move, chance in turns.items():
                for gust in gusts:
                    expected[land(row, column, *move, wind[column] + gust)] += chance / len(gusts)
            outcomes = ours[state][action]
            assert len(outcomes) == len(+expected)
            assert {after: chance for chance, after, *_ in outcomes} == pytest.approx(+expected)
            for _, after, reward, ended in outcomes:
                assert (reward, ended) == {"G": (1, True), "T": (-1, False)}.get(
                    cells[after], (0, False)
                )


def test_steps_follow_the_table():
    envs = gymnasium.make_vec(GRID, 20_000, layout=["...", ".S.", "..G"], slip=0.2)
    envs.reset(seed=0)
    shares = np.bincount(envs.step(np.full(20_000, UP))[0], minlength=9) / 20_000
    assert shares == pytest.approx([0, 0.8, 0, 0.1, 0, 0.1, 0, 0, 0], abs=0.01)


@given(
    maps(),
    st.sampled_from(["\n", "\r\n", "\r", " \t\n\n", " ; 출구 S.G\n"]),
    st.sampled_from(["", " ", "\t", "\xa0"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
)
def test_a_map_as_people_save_it_reads_like_a_clean_one(
    tmp_path_factory, world, end, gap, encoding
):
    rows, wind = world
    gap = " " if encoding == "cp949" and gap else gap
    lines = [
        "; 미로",
        *("  " + gap.join(row) for row in rows),
        "Wind: " + ", ".join(map(str, wind)),
    ]
    path = tmp_path_factory.mktemp("maps") / "내 지도.txt"
    path.write_bytes(end.join(lines).encode(encoding))
    layout = read_layout(str(path))
    assert [row.tobytes().decode() for row in layout.cells] == rows
    assert layout.wind.tolist() == wind
    assert str(read_layout(str(layout))) == str(layout)


@given(st.text(".SGT# \n;:wind019-,x", max_size=30))
def test_any_text_is_a_map_or_is_refused_with_its_place(text):
    try:
        layout = read_layout(text + "\n")
    except ValueError as error:
        assert str(error).startswith("layout, line ")
    else:
        assert {ord("S"), ord("G")} <= set(layout.cells.flat)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S..\n.x.\n..G", "line 2, column 2: 'x' is not"),
        ("\nS..\n..\n..G", "line 3, column 3: this row has 2 cells"),
        ("S . .\n. . . G", "line 2, column 7: this row has 4 cells"),
        ("S.. ..G", "line 1, column 4: put a space between all cells or none"),
        ("# my maze\nS.G", "line 1, column 3.*a comment starts with ;"),
        ("...\n..G", "line 2, column 1: .* no start"),
        ("S..", "no goal"),
        ("", "no start"),
        ("S.G\nwind: 0 1", "line 2, column 10: there are 2 winds for 3 columns"),
        ("S.G\nwind: 0 1.5 0", "line 2, column 9: a wind is a whole number"),
        ("S.G\nwind: 0 0 0\nwind: 0 0 0", "line 3, column 1: the wind was already given"),
    ],
)
def test_a_bad_map_is_refused_with_its_line_and_column(text, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make(GRID, layout=text)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ((0.5, 0, 0, True), "sum to 1"),
        ((1, 2, 0, True), "not exist"),
        ((1, 0, np.nan, True), "finite"),
    ],
)
def test_a_bad_table_is_refused(outcome, message):
    with pytest.raises(ValueError, match=rf"P\[1\]\[0\].*{message}"):
        TransitionTable.from_lists([[[(1, 1, 0, False)]], [[outcome]]], 2, 1)


def test_text_shows_the_walker():
    env = gymnasium.make(GRID, layout="S.G\nwind: 0 0 1", render_mode="ansi")
    env.reset()
    env.step(RIGHT)
    assert env.render() == "S@G\nwind: 0 0 1\n"
