"""A network for key-press Tetris that looks along the top of the stack."""

import torch as th
import torch.nn.functional as F  # noqa: N812
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from custom_envs.tetris.keys_observations import PLANES
from custom_envs.tetris.keys_rules import HEIGHT, WIDTH
from toolkit.deep.networks import NormReLU

PIECE = 4  # the side of a box that holds any piece
DEPTH, LEFT, RIGHT = 4, 2, 4  # how far a patch reaches: up and down, and to each side


class SurfaceCNN(BaseFeaturesExtractor):
    """A convolution whose patches follow the stack's surface, pooled around the falling piece.

    Each column is described by the cells around its top, the piece's shape and its distance from
    the piece. The best of the columns to the piece's left, at it and to its right are kept, so a
    good place is recognised once for every height and column. It knows no rule of the game.
    """

    board = PLANES, HEIGHT, WIDTH

    def __init__(
        self,
        space: spaces.Box,
        channels: int = 64,
        layers: int = 3,
        features_dim: int = 128,
        pooled: int = 16,
    ) -> None:
        super().__init__(space, features_dim)
        self.patch = nn.Linear(2 * DEPTH * (LEFT + RIGHT + 2) + 2, channels)
        self.shape = nn.Sequential(nn.Linear(PIECE**2, 64), nn.ReLU(), nn.Linear(64, 2 * channels))
        self.distance = nn.Embedding(2 * space.shape[2], channels)
        nn.init.zeros_(self.distance.weight)
        self.layers = nn.ModuleList(nn.Linear(channels, channels) for _ in range(layers - 1))
        self.scores = nn.Linear(channels, pooled)
        self.linear = nn.Sequential(nn.Linear(3 * pooled + 2 * channels, features_dim), NormReLU())

    def forward(self, images: th.Tensor) -> th.Tensor:
        width = images.shape[3]
        shape, column = crop_piece(images[:, 1])
        offsets = th.arange(width, device=images.device) - column[:, None]
        piece = self.shape(shape)
        scale, shift = piece[:, None].chunk(2, dim=2)
        columns = (self.patch(surface_patches(images[:, 0])) * (1 + scale) + shift).relu()
        for layer in self.layers:
            columns = columns + layer(columns).relu_()
        scores = self.scores(columns + self.distance(offsets + width))
        floor = scores.detach().amin(dim=1, keepdim=True)
        sides = [
            th.where((offsets.sign() == side)[..., None], scores, floor).max(dim=1).values
            for side in (-1, 0, 1)
        ]
        best = th.stack(sides, dim=1)
        best = best - best.amax(dim=1, keepdim=True)
        return self.linear(th.cat([best.flatten(1), piece], dim=1))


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
