"""A Q-network that scores the board which each action leaves, from its raw cells."""

import torch as th
import torch.nn.functional as F  # noqa: N812
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp
from stable_baselines3.common.type_aliases import PyTorchObs
from torch import nn

from custom_envs.afterstates import AfterstateSpace
from toolkit.deep.networks import ResidualStack

CELLS_PER_CHUNK = 2**15  # on a CPU, so many cells' activations stay in the cache
CHUNK_STEP = 16  # a convolution is compiled anew for each batch size, so sizes are rounded up
# Boards start out looking safe. At 0, the survival objective would begin at a risk of 50%.
INITIAL_VALUE = 3.0


class AfterstateCNN(BaseFeaturesExtractor):
    """Turns bit-packed boards into a feature vector for each row. It fits a board of any size.

    The first layer is a small network applied to the 3×3 patch around each cell, with the walls and
    the floor filled. There are only 512 such patches, so it runs on those and its results are
    looked up. Residual 3×3 convolutions follow, and then a mean over the columns.

    :param layers: all convolutions, the first included.
    :param mirror: train on boards flipped left to right as well, for games with that symmetry.
    """

    patches: th.Tensor
    columns: th.Tensor

    def __init__(
        self, space: AfterstateSpace, channels: int = 16, layers: int = 2, mirror: bool = False
    ) -> None:
        super().__init__(space, channels)
        # A flipped board would need its preview flipped too.
        self.width, self.mirror = space.width, mirror and not space.preview
        self.reach = layers  # how many rows away a cell can have an effect
        self.patch_layer = nn.Sequential(*create_mlp(9, channels, [2 * channels]))
        self.preview = nn.Embedding(space.pieces, channels) if space.preview else None
        self.convolutions = ResidualStack(channels, layers - 1)
        cells = th.arange(512)[:, None] >> th.arange(9) & 1
        self.register_buffer("patches", 2.0 * cells - 1, persistent=False)
        self.register_buffer("columns", th.arange(space.width), persistent=False)

    def forward(self, boards: th.Tensor, next_pieces: th.Tensor) -> th.Tensor:
        """(boards, rows) integers to (boards, rows, channels) features."""
        if self.mirror and self.training and th.is_grad_enabled():
            half = len(boards) // 2
            boards = th.cat([self.flipped(boards[:half]), boards[half:]])
        numbers = self.patch_numbers(boards)
        table = self.patch_layer(self.patches)
        cells = table.index_select(0, numbers.flatten()).view(*numbers.shape, -1)
        if self.preview is not None:
            cells = cells + self.preview(next_pieces.long())[:, None, None]
        cells = self.convolutions(cells.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return cells.sum(dim=2) * (3 / self.width)

    def patch_numbers(self, boards: th.Tensor) -> th.Tensor:
        """Each cell's 3×3 patch as nine bits, row by row from its top left."""
        rows = F.pad(F.pad(boards.long(), (1, 0)), (0, 1), value=2**self.width - 1)
        walled = rows << 1 | (1 | 2 << self.width)
        triples = walled[:, :, None] >> self.columns & 7
        return triples[:, :-2].add(triples[:, 1:-1], alpha=8).add_(triples[:, 2:], alpha=64)

    def flipped(self, boards: th.Tensor) -> th.Tensor:
        return ((boards[:, :, None] >> self.columns & 1) << self.columns.flip(0)).sum(dim=2)


class AfterstateQNetwork(BasePolicy):
    """Q(s, a) = r(s, a) + V(the board that a leaves), with V a sum over the board's rows.

    :param add_rewards: off where Q does not measure rewards, as under the survival objective.
    """

    features_extractor: AfterstateCNN

    def __init__(
        self,
        observation_space: AfterstateSpace,
        action_space: spaces.Discrete,
        features_extractor: AfterstateCNN,
        features_dim: int,
        net_arch: list[int],
        activation_fn: type[nn.Module],
        normalize_images: bool,
        add_rewards: bool,
    ) -> None:
        super().__init__(observation_space, action_space, features_extractor=features_extractor)
        self.space, self.add_rewards = observation_space, add_rewards
        self.row_value = nn.Sequential(*create_mlp(features_dim, 1, net_arch, activation_fn))

    def forward(self, observations: th.Tensor, masks: th.Tensor | None = None) -> th.Tensor:
        """Q of every action: minus infinity where the observation or `masks` rules it out."""
        parts = self.space.split(observations)
        wanted = parts.legal != 0 if masks is None else masks & (parts.legal != 0)
        if observations.device.type != "cpu":
            # Picking out the wanted boards would wait on the device, and give no fixed shape.
            actions = th.arange(self.space.actions, device=wanted.device).expand_as(wanted)
            return self.of(observations, actions).masked_fill(~wanted, -th.inf)

        games, actions = wanted.nonzero(as_tuple=True)
        q = th.full(wanted.shape, -th.inf)
        if len(games):
            values = self._in_chunks(parts.boards[games, actions], parts.next_piece[games])
            q[games, actions] = values + parts.rewards[games, actions] * self.add_rewards
        return q

    def of(self, observations: th.Tensor, actions: th.Tensor) -> th.Tensor:
        """Q of the given (batch, k) actions. No other board is scored."""
        games = th.arange(len(actions), device=actions.device)[:, None].expand_as(actions)
        parts = self.space.split(observations)
        chosen = games.flatten(), actions.flatten()
        values = self._values(parts.boards[chosen], parts.next_piece[chosen[0]])
        return (values + parts.rewards[chosen] * self.add_rewards).view_as(actions)

    def _values(self, boards: th.Tensor, next_pieces: th.Tensor, skip: int = 0) -> th.Tensor:
        """V of each board. The top `skip` rows must be empty, as must `2 * reach` more.

        A row that is out of reach of the ceiling and the stack is worth the same as any other such.
        """
        rows = self.row_value(self.features_extractor(boards[:, skip:], next_pieces))
        values = rows.sum(dim=(1, 2)) + INITIAL_VALUE
        return values + skip * rows[:, self.features_extractor.reach - 1, 0] if skip else values

    def _in_chunks(self, boards: th.Tensor, next_pieces: th.Tensor) -> th.Tensor:
        """The same, a cache-full at a time. Tall boards go by height, without their empty tops."""
        order, skips = th.arange(len(boards)), th.zeros(len(boards), dtype=th.int64)
        margin = 2 * self.features_extractor.reach
        if self.space.height > 2 * margin:
            empty_rows = (boards.cumsum(dim=1) == 0).sum(dim=1)
            skips, order = (empty_rows - margin).clamp(min=0).sort(stable=True)
        padded = F.pad(order, (0, -len(order) % CHUNK_STEP), value=int(order[-1]))
        values, start = [], 0
        while start < len(order):
            skip = int(skips[start])
            cells = CHUNK_STEP * (self.space.height - skip) * self.space.width
            chunk = padded[start : start + CHUNK_STEP * max(1, CELLS_PER_CHUNK // cells)]
            values.append(self._values(boards[chunk], next_pieces[chunk], skip))
            start += len(chunk)
        return th.cat(values)[order.argsort()]

    def _predict(self, observation: PyTorchObs, deterministic: bool = True) -> th.Tensor:
        return self(observation).argmax(dim=1)
