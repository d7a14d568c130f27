import numpy as np
import pytest

from toolkit.deep.exploration import epsilon_greedy, shortlist, softmax

Q = np.tile([np.log(3), -np.inf, 0.0], (40_000, 1))


def shares(actions):
    return np.bincount(actions, minlength=3) / len(actions)


def test_each_env_flips_its_own_coin_and_stays_legal():
    played = shares(epsilon_greedy(Q, 0.4, np.random.default_rng(0)))
    assert played == pytest.approx([0.8, 0, 0.2], abs=0.01)
    assert played[1] == 0


@pytest.mark.parametrize(("temperature", "best"), [(1, 0.75), (0.5, 0.9), (0, 1)])
def test_softmax_follows_the_boltzmann_distribution(temperature, best):
    played = shares(softmax(Q, temperature, np.random.default_rng(0)))
    assert played == pytest.approx([best, 0, 1 - best], abs=0.01)
    assert played[1] == 0


@pytest.mark.parametrize("strategy", [epsilon_greedy, softmax])
def test_envs_can_have_their_own_rates(strategy):
    actions = strategy(Q, np.arange(len(Q)) % 2, np.random.default_rng(0))
    assert not actions[::2].any()
    assert actions[1::2].any()


def test_shortlist():
    assert shortlist(np.array([[1, 5, -np.inf, 3]]), 2).tolist() == [[False, True, False, True]]
