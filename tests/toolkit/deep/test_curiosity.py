import gymnasium
import numpy as np
import pytest
import torch as th

import toolkit
from toolkit.deep.curiosity import Curiosity, CuriosityModule


def test_surprise_fades_where_the_agent_has_been_and_stays_elsewhere():
    th.manual_seed(0)
    module = CuriosityModule(gymnasium.spaces.Discrete(20), 2)
    optimizer = th.optim.Adam(module.parameters(), 1e-3)
    actions = th.arange(8) % 2
    known = 1 + th.arange(8) // 2
    moves = [(start, actions, start + 2 * actions - 1) for start in (known, known + 10)]
    for _ in range(300):
        optimizer.zero_grad()
        module(*moves[0])[1].backward()
        optimizer.step()
    assert module(*moves[1])[0].mean() > 10 * module(*moves[0])[0].mean()


@pytest.mark.parametrize("algo", ["dqn", "a2c", "ppo", "qrdqn"])
def test_the_bonus_reaches_the_learner_and_not_the_scores(tmp_path, algo):
    free = {"env.layout": "S..#G", "env.max_episode_steps": 5}  # no reward can be had
    settings = free | {"n_envs": 2, "eval.count": 1, "algo.curiosity": 2}
    config = toolkit.train(
        "gridworld", algo, steps=64, overrides=settings, out=tmp_path / "a", progress=False
    ).config
    run = toolkit.Run(tmp_path / "a")
    assert set(run.table("episodes")["return"]) == {0}
    assert np.nanmin(run.table("progress")["intrinsic_reward"]) > 0

    trainer = config.algo.trainer(config)
    model = trainer.model.learn(2, Curiosity(trainer.model, 2))
    if algo.endswith("dqn"):
        assert (model.replay_buffer.sample(4).rewards > 0).all()
    else:
        assert ((model.rollout if algo == "a2c" else model.rollout_buffer).rewards[0] > 0).all()
