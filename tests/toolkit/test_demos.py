import json

import numpy as np
import pytest
import torch as th

import toolkit
from toolkit import UsageError
from toolkit.config.resolve import resolve
from toolkit.demos import replay_log

QUICK = {"eval.count": 1, "eval.episodes": 2, "algo.imitation_updates": 150}


def logged(path, agent, episodes=3, **arguments):
    return toolkit.evaluate(agent, episodes=episodes, save=path, **arguments)


@pytest.mark.parametrize(
    "game",
    ["tetris-keys:dellacherie", "breakout:random", "CartPole-v1:random", "atari-breakout:random"],
)
def test_a_log_replays_to_the_games_that_were_played(tmp_path, game):
    result = logged(path := tmp_path / "a.jsonl", game, episodes=2, max_steps=200)
    demos = replay_log(resolve(game.split(":")[0], {"demos": str(path)}))
    assert [demos.choices[end - 1].score for end in np.cumsum(result.lengths)] == result.returns


def test_the_buffer_gets_trainings_rewards_and_stops_where_an_aid_ends_the_game(tmp_path):
    result = logged(path := tmp_path / "a.jsonl", "breakout:random")
    aids = {"train_env": {}}, {"train_env": {"lives": 1, "life_penalty": 7}}
    config = resolve(
        "breakout",
        *aids,
        {"demos": str(path), "n_envs": 2, "algo.n_steps": 1, "algo.imitation_updates": 0},
    )
    choices, experience = replay_log(config)
    assert len(choices) == sum(result.lengths) > len(experience)
    assert [step.reward for step in experience if step.terminated] == [-7] * 3

    trainer = config.algo.trainer(config)
    trainer.read_demos()
    trainer.imitate()
    rows = len(experience) // 2
    batch = trainer.model.replay_buffer.gather(th.arange(2 * rows).view(rows, 2).T.flatten())
    for row, step in enumerate(experience[: 2 * rows]):
        assert (batch.observations[row].numpy() == step.observation).all()
        assert (batch.actions[row], batch.rewards[row], batch.dones[row]) == (
            step.action,
            step.reward,
            step.terminated,
        )


@pytest.mark.parametrize("algo", ["dqn", "a2c"])
def test_imitation_alone_crosses_the_wind_and_that_agent_is_kept(tmp_path, algo):
    teacher = toolkit.train("windy", "value-iteration", out=tmp_path / "teacher", progress=False)
    logged(path := tmp_path / "a.jsonl", teacher)
    run = toolkit.train(
        "windy", algo, steps=16, demos=path, overrides=QUICK, out=tmp_path / "a", progress=False
    )
    first = {name: column[0] for name, column in run.table("evaluations").items()}
    assert (first["step"], first["mean"], first["best"]) == (0, -15, 1)
    assert first["seconds"] > 0
    path.unlink()
    assert toolkit.resume(run, steps=600, progress=False).info["status"] == "finished"


def test_other_rules_are_refused_and_another_view_is_not(tmp_path):
    logged(path := tmp_path / "a.jsonl", "breakout:random", overrides={"env.lives": 3})
    before = path.read_bytes()
    with pytest.raises(
        UsageError, match="holds a game of breakout, and these rules are breakout with frame_skip=2"
    ):
        toolkit.train("breakout", demos=path, overrides={"env.frame_skip": 2}, out=tmp_path / "a")
    with pytest.raises(UsageError, match="these rules are windy"):
        logged(path, "windy:random")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
    as_state = replay_log(resolve("breakout", {"demos": str(path), "env.obs_type": "state"}))
    assert as_state.choices[0].observation.ndim == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"score": 99}, "does not replay"),
        ({"actions": [9]}, "does not replay"),
        ({"seed": "x"}, "line 1"),
    ],
)
def test_a_changed_log_is_refused(tmp_path, change, cause):
    logged(path := tmp_path / "a.jsonl", "breakout:random", episodes=1)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UsageError, match=cause):
        toolkit.train("breakout", demos=path, out=tmp_path / "a")
    assert not (tmp_path / "a").exists()


def test_the_scripted_player_clears_a_line_for_every_ten_cells():
    result = toolkit.evaluate("tetris-keys:dellacherie", episodes=2, max_steps=600)
    assert result.truncated == 2
    assert result.mean > 45
