import numpy as np
import pytest
import torch as th
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from toolkit.deep.replay import DeviceReplayBuffer

GAMMA = 0.5


def play(buffer, steps, stack, end_chance, generator):
    """Feed the buffer random episodes of stacked frames, and keep every transition whole."""
    n_envs = buffer.n_envs

    def frames(count):
        return generator.integers(256, size=(n_envs, count, 3), dtype=np.uint8)

    observations, history = frames(1).repeat(stack, axis=1), []
    for _ in range(steps):
        following = np.concatenate([observations[:, 1:], frames(1)], axis=1)
        if generator.random() < end_chance / 4:
            following = frames(stack)  # an env that is not the frame stack it claims to be
        dones = generator.random(n_envs) < end_chance
        timeouts = dones & (generator.random(n_envs) < 0.5)
        actions, rewards = generator.integers(3, size=n_envs), generator.random(n_envs)
        masks = generator.permuted(np.tile([True, True, False], (n_envs, 1)), axis=1)
        infos = [{"TimeLimit.truncated": timeout} for timeout in timeouts]
        buffer.add(observations, following, actions, rewards, dones, infos)
        buffer.mask_next_actions(masks)
        history.append((observations, actions, rewards, following, dones, timeouts, masks))
        observations = np.where(dones[:, None, None], frames(1), following)
    return history


def make_buffer(size, n_envs, stack=1, n_steps=1):
    space = spaces.Box(0, 255, (stack, 3), np.uint8)
    options = {"n_steps": n_steps, "gamma": GAMMA, "frame_stack": stack}
    return DeviceReplayBuffer(size, space, spaces.Discrete(3), "cpu", n_envs, **options)


@given(
    capacity=st.integers(1, 40),
    steps=st.integers(1, 120),
    n_envs=st.integers(1, 3),
    stack=st.integers(1, 4),
    n_steps=st.integers(1, 5),
    end_chance=st.sampled_from([0, 0.1, 0.5, 1]),
)
def test_every_held_transition_matches_a_plain_list(
    capacity, steps, n_envs, stack, n_steps, end_chance
):
    buffer = make_buffer(capacity * n_envs, n_envs, stack, n_steps)
    history = play(buffer, steps, stack, end_chance, np.random.default_rng(steps))
    assert 1 <= buffer.size() <= min(steps, capacity)
    assert end_chance or buffer.size() == min(steps, capacity)

    for step in range(steps - buffer.size(), steps):
        batch = buffer.gather(step % capacity * n_envs + th.arange(n_envs))
        for env in range(n_envs):
            total = 0
            for ahead, later in enumerate(history[step : step + n_steps]):
                _, _, reward, following, done, timeout, mask = (part[env] for part in later)
                total += GAMMA**ahead * reward
                if done:
                    break
            assert (batch.observations[env].numpy() == history[step][0][env]).all()
            assert batch.actions[env] == history[step][1][env]
            assert batch.rewards[env].item() == pytest.approx(total, abs=1e-5)
            assert batch.discounts[env] == GAMMA ** (ahead + 1)
            assert batch.dones[env] == float(done and not timeout)
            if timeout or not done:
                assert (batch.next_observations[env].numpy() == following).all()
                assert (batch.next_masks[env].numpy() == mask).all()


@pytest.mark.parametrize("steps", [4, 150])
def test_sampling_is_uniform_over_what_is_held(steps):
    th.manual_seed(0)
    buffer = make_buffer(100, 2, stack=2)
    history = play(buffer, steps, 2, 0.9, np.random.default_rng(0))
    held = np.float32([step[2] for step in history[-buffer.size() :]]).ravel()
    values, counts = buffer.sample(50_000).rewards.unique(return_counts=True)
    assert values.tolist() == sorted(held)
    assert counts.max() < 1.4 * counts.min()


def test_a_return_does_not_run_across_a_reset_that_no_done_announced():
    buffer, one = make_buffer(10, 1, n_steps=3), np.ones(1)
    for start in [0, 1, 7]:
        observation = np.full((1, 1, 3), start, np.uint8)
        buffer.add(observation, observation + 1, one, one, 0 * one, [{}])
    batch = buffer.gather(th.arange(3))
    assert batch.rewards.flatten().tolist() == [1.5, 1, 1]
    assert batch.observations[:, 0, 0].tolist() == [0, 1, 7]


def test_an_atari_step_costs_one_frame():
    space = spaces.Box(0, 255, (4, 84, 84), np.uint8)
    buffer = DeviceReplayBuffer(100_000, space, spaces.Discrete(4), "cpu", 16, frame_stack=4)
    assert buffer.frame_bytes / 100_000 == pytest.approx(84 * 84, rel=0.01)


def test_a_buffer_too_large_for_the_gpu_stays_on_the_host(monkeypatch):
    monkeypatch.setattr(th.cuda, "is_available", lambda: True)
    monkeypatch.setattr(th.cuda, "mem_get_info", lambda device: (10**6, 10**9))
    buffer = DeviceReplayBuffer(10**5, spaces.Box(0, 1, (10,)), spaces.Discrete(2), "cuda")
    assert (buffer.device.type, buffer.storage.type) == ("cuda", "cpu")
