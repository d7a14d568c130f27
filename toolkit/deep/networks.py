"""Convolutional networks for boards and small screens, and a deeper one for large screens."""

import torch as th
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, NatureCNN
from torch import nn

SHARPNESS = 8  # of attention. At 1, a head takes a long time to settle on anything.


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


class ChannelsLastNatureCNN(NatureCNN):
    """SB3's network and weights, in the memory layout that convolutions are fastest in."""

    def forward(self, observations: th.Tensor) -> th.Tensor:
        return super().forward(observations.contiguous(memory_format=th.channels_last))


class ImageCNN(BaseFeaturesExtractor):
    """A subclass's convolutions, and then one normalised layer of `features_dim` units."""

    def __init__(
        self,
        space: spaces.Box,
        channels: int = 16,
        layers: int = 2,
        features_dim: int = 128,
        gain: float = 1,
    ) -> None:
        super().__init__(space, features_dim)
        self.gain = gain
        # SB3 puts an image's channels first. It leaves alone a board of floats or of 0s and 1s.
        self.channels_last = not is_image_space(space) and space.shape[2] < space.shape[0]
        planes = space.shape[2 if self.channels_last else 0]
        self.convolutions = nn.Sequential(*self.build(planes, channels, layers))
        with th.no_grad():
            size = self.convolve(th.zeros(1, *space.shape)).shape[1]
        self.linear = nn.Sequential(nn.Linear(size, features_dim), NormReLU())

    def build(self, planes: int, channels: int, layers: int) -> list[nn.Module]:
        raise NotImplementedError

    def convolve(self, images: th.Tensor) -> th.Tensor:
        images = images.permute(0, 3, 1, 2) if self.channels_last else images
        cells = self.convolutions(images.contiguous(memory_format=th.channels_last))
        return self.flatten(cells.permute(0, 2, 3, 1))

    def flatten(self, cells: th.Tensor) -> th.Tensor:
        """(batch, rows, columns, channels) to (batch, features)."""
        return cells.flatten(1)

    def forward(self, images: th.Tensor) -> th.Tensor:
        return self.linear(self.convolve(images if self.gain == 1 else self.gain * images))


class BoardCNN(ImageCNN):
    """3×3 convolutions with no stride, for a board with one pixel a cell."""

    def build(self, planes: int, channels: int, layers: int) -> list[nn.Module]:
        first = nn.Conv2d(planes, channels, 3, padding=1)
        return [first, nn.ReLU(inplace=True), ResidualStack(channels, layers - 1)]


class ColumnCNN(BoardCNN):
    """`BoardCNN` summed down each column, so that a shape means the same at every height."""

    def flatten(self, cells: th.Tensor) -> th.Tensor:
        return cells.sum(dim=1).flatten(1)


class ScreenCNN(ImageCNN):
    """Two strided convolutions for a screen of about 40×40, and plain ones after those."""

    def build(self, planes: int, channels: int, layers: int) -> list[nn.Module]:
        return [
            *(nn.Conv2d(planes, channels, 6, stride=3), nn.ReLU(inplace=True)),
            *(nn.Conv2d(channels, 2 * channels, 3, stride=2), nn.ReLU(inplace=True)),
            ResidualStack(2 * channels, max(layers - 2, 0)),
        ]


class ResidualCNN(ImageCNN):
    """Three stages, each of which halves the image and has `layers` convolutions, as in IMPALA."""

    def build(self, planes: int, channels: int, layers: int) -> list[nn.Module]:
        modules: list[nn.Module] = []
        for width in [channels, 2 * channels, 2 * channels]:
            modules += [nn.Conv2d(planes, width, 3, padding=1), nn.MaxPool2d(3, 2, padding=1)]
            modules += [nn.ReLU(), ResidualStack(width, layers - 1)]
            planes = width
        return modules


class SpatialAttention(nn.Module):
    """Each head takes a softmax over the image, and reports what it finds there, and where.

    So a thing is recognised once for all places, and its position comes out as two numbers.
    """

    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        self.scores = nn.Linear(channels, heads, bias=False)

    def forward(self, cells: th.Tensor) -> th.Tensor:
        """(batch, channels, rows, columns) to (batch, channels + 2, heads, 1)."""
        axes = (th.linspace(-2, 2, size, device=cells.device) for size in cells.shape[2:])
        places, cells = th.cartesian_prod(*axes), cells.permute(0, 2, 3, 1).flatten(1, 2)
        weights = (SHARPNESS * self.scores(cells)).transpose(1, 2).float().softmax(dim=2)
        return th.cat([weights @ cells, weights @ places], dim=2).transpose(1, 2)[..., None]


class AttentionCNN(ImageCNN):
    """A strided convolution and 1×1 ones, read through four heads of spatial attention."""

    def build(self, planes: int, channels: int, layers: int) -> list[nn.Module]:
        modules = [nn.Conv2d(planes, channels, 6, stride=3), nn.ReLU(inplace=True)]
        for _ in range(layers - 1):
            modules += [nn.Conv2d(channels, channels, 1), nn.ReLU(inplace=True)]
        return [*modules, SpatialAttention(channels, heads=4)]
