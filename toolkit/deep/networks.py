"""Convolutional networks sized for small boards, which NatureCNN's 8×8 strides would destroy."""

import torch as th
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn


class NormReLU(nn.Module):
    """Layer normalisation, then ReLU. It keeps bootstrapped values from running away."""

    def forward(self, features: th.Tensor) -> th.Tensor:
        return th.layer_norm(features, features.shape[-1:]).relu_()


class ResidualStack(nn.Module):
    """3×3 convolutions that keep the board's size, each with a skip connection around it."""

    def __init__(self, channels: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(channels, channels, 3, padding=1) for _ in range(layers)
        )

    def forward(self, cells: th.Tensor) -> th.Tensor:
        for layer in self.layers:
            change = layer(cells).relu_()
            cells = cells + change if change.requires_grad else change.add_(cells)
        return cells


class BoardCNN(BaseFeaturesExtractor):
    """Features of a channel-first image of any size, such as a board with one pixel a cell."""

    def __init__(
        self,
        observation_space: spaces.Box,
        channels: int = 16,
        layers: int = 3,
        features_dim: int = 128,
    ) -> None:
        super().__init__(observation_space, features_dim)
        planes, height, width = observation_space.shape
        self.convolutions = nn.Sequential(
            nn.Conv2d(planes, channels, 3, padding=1),
            nn.ReLU(inplace=True),
            ResidualStack(channels, layers - 1),
        )
        self.linear = nn.Sequential(nn.Linear(channels * height * width, features_dim), nn.ReLU())

    def forward(self, images: th.Tensor) -> th.Tensor:
        cells = self.convolutions(images.contiguous(memory_format=th.channels_last))
        return self.linear(cells.permute(0, 2, 3, 1).flatten(1))
