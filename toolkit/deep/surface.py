"""A network for key-press Tetris that looks along the top of the stack."""

import torch as th
import torch.nn.functional as F  # noqa: N812
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from custom_envs.tetris.keys_observations import PLANES
from custom_envs.tetris.keys_rules import HEIGHT, WIDTH
from toolkit.deep.networks import NormReLU

HEADS = 16
PIECE = 4  # the side of a box that holds any piece
DEPTH, LEFT, RIGHT = 4, 2, 4  # how far a patch reaches: up and down, and to each side


class SurfaceCNN(BaseFeaturesExtractor):
    """A convolution whose patches follow the stack's surface, pooled around the falling piece.

    Each column is described by the cells around its top, the piece's shape and its distance from
    the piece. Each head takes a softmax over the columns, and reports the shares that lie to the
    piece's left, at it and to its right. So a good place is recognised once for every height and
    column. The network knows no rule of the game.
    """

    @staticmethod
    def fits(shape: tuple[int, ...]) -> bool:
        return shape[0] % PLANES == 0 and shape[1:] == (HEIGHT, WIDTH)

    def __init__(
        self, space: spaces.Box, channels: int = 64, layers: int = 3, features_dim: int = 128
    ) -> None:
        super().__init__(space, features_dim)
        self.patch = nn.Linear(2 * DEPTH * (LEFT + RIGHT + 2) + 2, channels)
        self.shape = nn.Sequential(nn.Linear(PIECE**2, 64), nn.ReLU(), nn.Linear(64, 2 * channels))
        for layer in (self.patch, self.shape[0], self.shape[2]):
            nn.init.kaiming_uniform_(layer.get_parameter("weight"))
        self.distance = nn.Embedding.from_pretrained(th.zeros(2 * WIDTH, channels), freeze=False)
        self.layers = nn.ModuleList(nn.Linear(channels, channels) for _ in range(layers - 1))
        self.scores = nn.Linear(channels, HEADS, bias=False)
        # The piece's shape gets no way round the heads. Given one, some seeds never use them.
        self.linear = nn.Sequential(nn.Linear(3 * HEADS, features_dim), NormReLU())

    def forward(self, images: th.Tensor) -> th.Tensor:
        images = images[:, -PLANES:]  # the newest of stacked frames has all that it needs
        shape, column = crop_piece(images[:, 1])
        scale, shift = self.shape(shape)[:, None].chunk(2, dim=2)
        columns = (self.patch(surface_patches(images[:, 0])) * (1 + scale) + shift).relu()
        for layer in self.layers:
            columns = columns + layer(columns).relu_()
        offsets = th.arange(WIDTH, device=images.device) - column[:, None]
        weights = self.scores(columns + self.distance(offsets + WIDTH)).softmax(dim=1)
        sides = th.stack([offsets < 0, offsets == 0, offsets > 0], dim=1).to(weights.dtype)
        return self.linear((sides @ weights + 0.01).log().flatten(1))


def surface_patches(blocks: th.Tensor) -> th.Tensor:
    """(batch, rows, columns) to (batch, columns, features), with walls and floor as filled."""
    _, rows, width = blocks.shape
    levels = th.arange(rows, 0, -1, device=blocks.device)[:, None]
    heights = (blocks.detach().round() * levels).amax(dim=1)
    tall = F.pad(F.pad(blocks, (0, 0, DEPTH, 0)), (0, 0, 0, DEPTH), value=1)
    wanted = (rows - heights.long())[..., None] + th.arange(2 * DEPTH, device=blocks.device)
    games = th.arange(len(blocks), device=blocks.device)[:, None, None]
    windows = F.pad(tall, (LEFT, RIGHT), value=1).unfold(2, LEFT + 1 + RIGHT, 1)
    cells = windows[games, wanted, th.arange(width, device=blocks.device)[:, None]]
    fullness = (tall.sum(dim=2) - (width - PIECE - 1)).relu()[games, wanted] / 2
    above = heights - heights.mean(dim=1, keepdim=True)
    return th.cat([cells.flatten(2), fullness, th.stack([heights / 10, above / 2], dim=2)], dim=2)


def crop_piece(plane: th.Tensor) -> tuple[th.Tensor, th.Tensor]:
    """The cells in a box at the piece's top left corner, and that corner's column."""
    row, column = (plane.amax(dim=axis).round().argmax(dim=1) for axis in (2, 1))
    boxes = F.pad(plane, (0, PIECE, 0, PIECE)).unfold(1, PIECE, 1).unfold(2, PIECE, 1)
    return boxes[th.arange(len(plane), device=plane.device), row, column].flatten(1), column
