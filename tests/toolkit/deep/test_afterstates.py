import gymnasium
import numpy as np
import pytest
import torch as th
import torch.nn.functional as F  # noqa: N812

import toolkit
from tests import slow_tetris as slow


def midgame(count=40, objective="return", layers=2, **options):
    envs = gymnasium.make_vec("rlcade/Tetris-v0", count, **options)
    settings = {
        "objective": objective,
        "policy_kwargs": {"features_extractor_kwargs": {"layers": layers}},
    }
    model = toolkit.DQN("AfterstatePolicy", envs, **settings, device="cpu", seed=0)
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).integers(envs.single_action_space.n, size=(9, count)):
        observations = th.from_numpy(envs.step(actions)[0])
    return model.q_net.requires_grad_(False), observations


@pytest.mark.parametrize("width", [4, 10, 30])
def test_the_lookup_is_a_convolution_over_raw_cells_with_walls_and_floor(width):
    network, observations = midgame(height=8, width=width)
    cnn, parts = network.features_extractor, network.space.split(observations)
    cells = th.tensor(slow.unpack(parts.board, width)).float()[:, None]
    padded = F.pad(F.pad(cells, (0, 0, 1, 0), value=0), (1, 1, 0, 1), value=1)
    first, _, second = cnn.patch_layer
    hidden = F.conv2d(2 * padded - 1, first.weight.view(-1, 1, 3, 3), first.bias).relu()
    expected = cnn.convolutions(F.conv2d(hidden, second.weight[..., None, None], second.bias))
    features = cnn(parts.board, parts.next_piece)
    th.testing.assert_close(features, 3 * expected.mean(3).transpose(1, 2), atol=1e-4, rtol=0)
    assert (slow.unpack(cnn.flipped(parts.board), width) == cells[:, 0].flip(2).numpy()).all()


@pytest.mark.parametrize(
    "options",
    [{"height": 7}, {}, {"preview": True, "height": 30, "layers": 1}, {"height": 30, "layers": 4}],
)
def test_scoring_only_the_wanted_boards_and_rows_equals_scoring_all_and_masking(options):
    network, observations = midgame(**options)
    masks = th.rand(40, 40) < 0.7
    wanted = masks & network.space.split(observations).legal.bool()
    everything = network.of(observations, th.arange(40).expand(40, 40))
    th.testing.assert_close(network(observations, masks), everything.masked_fill(~wanted, -th.inf))
    assert network(observations, masks & False).isneginf().all()


def test_lines_count_towards_a_return_but_not_towards_survival():
    (returns, observations), (survival, _) = (
        midgame(objective=objective, width=4) for objective in ["return", "survival"]
    )
    parts = returns.space.split(observations)
    legal = parts.legal.bool()
    assert parts.rewards.any()
    difference = (returns(observations) - survival(observations))[legal]
    th.testing.assert_close(difference, parts.rewards[legal].float())
