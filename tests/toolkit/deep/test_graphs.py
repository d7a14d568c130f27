"""What graph capture demands of the update, checked without a GPU, and on one if it is there."""

from contextlib import nullcontext
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch as th
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit.config.schema import EnvConfig
from toolkit.deep import replay, updates
from toolkit.deep.graphs import CapturedUpdate, prepare_optimizer
from toolkit.envs import make_envs


class TapeGraph(TorchDispatchMode):
    """A CUDA graph's semantics on the CPU: the same operations on the same memory."""

    def __init__(self):
        super().__init__()
        self.tape, self.replays = [], 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        assert "_local_scalar_dense" not in operation.name(), "the update read from the device"
        result = operation(*args, **kwargs or {})
        if "profiler" not in operation.name():
            self.tape.append((operation, args, kwargs or {}, result))
        return result

    @th.no_grad()
    def replay(self):
        self.replays += 1
        if self.replays == 1:
            return  # unlike CUDA, the tape ran while it recorded
        for operation, args, kwargs, result in self.tape:
            again = operation(*args, **kwargs)
            for old, new in zip(tree_leaves(result), tree_leaves(again), strict=True):
                if old is not None and old.data_ptr() != new.data_ptr():
                    old.copy_(new)


def pretend_to_capture(monkeypatch):
    """Make the CPU take CUDA's path. Return a list to which each graph is added."""
    graphs = []
    monkeypatch.setattr(th.cuda, "CUDAGraph", lambda: graphs.append(TapeGraph()) or graphs[-1])
    monkeypatch.setattr(th.cuda, "graph", lambda graph, stream: graph)
    for name in ["device", "stream"]:
        monkeypatch.setattr(th.cuda, name, nullcontext)
    for name in ["Stream", "current_stream"]:
        monkeypatch.setattr(th.cuda, name, MagicMock())
    monkeypatch.setattr(updates, "prepare_optimizer", lambda *args: not prepare_optimizer(*args))
    return graphs


class HostBuffer(replay.DeviceReplayBuffer):
    """As if it did not fit on the device, so that its batches are copied into the graph."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.storage = th.device("cpu:0")  # the same memory, under a name that compares unequal


def learner(env_id, policy, device="cpu", extras=(), **options):
    envs = make_envs(EnvConfig(id=env_id, **options), 4)
    arguments = {"learning_rate": lambda remaining: 1e-2 * remaining, "n_steps": 3, "train_freq": 1}
    arguments |= {"buffer_size": 200, "learning_starts": 20, "target_update_interval": 40}
    return toolkit.DQN(policy, envs, device=device, seed=0, **arguments | dict(extras))


def actor_critic(env_id, policy, device="cpu", extras=(), **options):
    envs = make_envs(EnvConfig(id=env_id, **options), 4)
    rate = {"learning_rate": lambda remaining: 1e-2 * remaining, "normalize_advantage": True}
    return toolkit.A2C(policy, envs, device=device, seed=0, **rate | dict(extras))


@pytest.mark.parametrize(
    ("make", "extras"),
    [
        (learner, {}),
        (learner, {"objective": "survival"}),
        (learner, {"prioritized_replay": True}),
        (learner, {"replay_buffer_class": HostBuffer}),
        (actor_critic, {"use_rms_prop": False}),
    ],
)
def test_replaying_a_recorded_update_trains_the_same_weights(monkeypatch, make, extras):
    expected = make("Doors-v0", "MlpPolicy", extras=extras).learn(400).policy.state_dict()
    graphs = pretend_to_capture(monkeypatch)
    model = make("Doors-v0", "MlpPolicy", extras=extras).learn(400)
    assert [graph.replays for graph in graphs] == [model._n_updates - 3]
    th.testing.assert_close(model.policy.state_dict(), expected, atol=0, rtol=0)


def test_a_setting_that_a_callback_changes_is_not_frozen_in_the_graph(monkeypatch):
    def anneal(variables, _):
        variables["self"].ent_coef = 0.5 * (variables["self"].num_timesteps < 200)
        return True

    def train():
        model = actor_critic("Doors-v0", "MlpPolicy", extras={"use_rms_prop": False})
        return model.learn(400, anneal).policy.state_dict()

    expected, graphs = train(), pretend_to_capture(monkeypatch)
    th.testing.assert_close(train(), expected, atol=0, rtol=0)
    assert [bool(graph.replays) for graph in graphs] == [True, True]


@pytest.mark.parametrize("extras", [{}, {"double_q": False, "objective": "survival"}])
@pytest.mark.parametrize(
    ("policy", "obs_type"),
    [("AfterstatePolicy", "afterstates"), ("CnnPolicy", "board"), ("CnnPolicy", "pixels")],
)
def test_off_the_cpu_an_update_needs_no_values(policy, obs_type, extras):
    # Meta tensors have no values, so reading one, or a shape that depends on one, raises.
    model = learner("tetris", policy, "meta", extras, obs_type=obs_type)
    model.policy.optimizer = th.optim.SGD(model.q_net.parameters())
    model.update(model.replay_buffer.sample(8))
    assert all(weight.grad.is_meta for weight in model.q_net.parameters())


@pytest.mark.parametrize(
    ("policy", "env_id"), [("AfterstatePolicy", "tetris"), ("CnnPolicy", "breakout")]
)
def test_off_the_cpu_an_a2c_update_needs_no_values(policy, env_id):
    model = actor_critic(env_id, policy, "meta")
    model.policy.optimizer = th.optim.SGD(model.policy.parameters())
    model.update(model.rollout.experience(0.9, 0.9))
    assert all(weight.grad.is_meta for weight in model.policy.parameters())


@pytest.mark.skipif(not th.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("use_rms_prop", [True, False])
def test_the_captured_a2c_update_learns_on_a_gpu(use_rms_prop):
    extras = {"gamma": 0, "use_rms_prop": use_rms_prop}
    model, doors = (
        actor_critic("Doors-v0", "MlpPolicy", "cuda", extras).learn(4000),
        np.arange(4) < 2,
    )
    assert isinstance(*model._updates.values(), CapturedUpdate)
    assert model.predict(doors, action_masks=doors)[0] == 1


@pytest.mark.skipif(not th.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("share_of_memory", [0.8, 0.0])
def test_the_captured_update_learns_on_a_gpu(monkeypatch, share_of_memory):
    monkeypatch.setattr(replay, "SHARE_OF_FREE_MEMORY", share_of_memory)
    model = learner("Treadmill-v0", "MlpPolicy", "cuda", {"gamma": 0.5}).learn(2000)
    assert isinstance(*model._updates.values(), CapturedUpdate) == bool(share_of_memory)
    assert model.q_values(np.ones(1)).max() == pytest.approx(2, abs=0.05)
