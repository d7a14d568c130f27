import pytest

import toolkit
from toolkit.registry import agent_folder, catalogue

# The cap on a game, and the least mean that a sound agent makes of it.
EXPECTED = {"tetris": (500, 190), "tetris-keys": (600, 35), "breakout": (1500, 100)}


def test_each_shipped_agent_is_listed_and_small():
    names = [name for name in catalogue()["agents"] if name.endswith(":pretrained")]
    assert names == [f"{game}:pretrained" for game in EXPECTED]
    assert sum(file.stat().st_size for n in names for file in agent_folder(n).iterdir()) < 4e6


@pytest.mark.parametrize("game", EXPECTED)
def test_a_shipped_agent_plays_well(game):
    cap, least = EXPECTED[game]
    assert toolkit.evaluate(f"{game}:pretrained", episodes=8, max_steps=cap).mean > least


def test_a_shipped_agent_can_be_fine_tuned(tmp_path):
    brief = {"eval.count": 1, "eval.episodes": 2, "eval.max_steps": 100}
    run = toolkit.train(
        "tetris", steps=64, init_from="tetris:pretrained", overrides=brief, out=tmp_path
    )
    assert run.table("evaluations")["mean"][0] > 30
