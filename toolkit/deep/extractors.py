"""Choosing a network for an observation space, or by name."""

from typing import Any

from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first
from stable_baselines3.common.torch_layers import CombinedExtractor

from custom_envs.afterstates import AfterstateSpace
from custom_envs.realtime import FrameStackSpace
from toolkit.deep import networks
from toolkit.deep.afterstates import AfterstateCNN
from toolkit.deep.surface import SurfaceCNN
from toolkit.errors import UsageError

SMALLEST_FOR_NATURE_CNN = 36
FOR_SCREENS = ("nature", "screen", "attention")
CNNS = {
    "board": networks.BoardCNN,
    "columns": networks.ColumnCNN,
    "surface": SurfaceCNN,
    "screen": networks.ScreenCNN,
    "nature": networks.ChannelsLastNatureCNN,
    "attention": networks.AttentionCNN,
    "residual": networks.ResidualCNN,
}


def policy_for(space: spaces.Space) -> str:
    """The name of the policy that suits an observation space."""
    if isinstance(space, AfterstateSpace):
        return "AfterstatePolicy"
    if isinstance(space, spaces.Dict):
        return "MultiInputPolicy"
    return "CnnPolicy" if len(space.shape or ()) == 3 else "MlpPolicy"


def network_defaults(policy: str, space: spaces.Space, cnn: str | None = None) -> dict[str, Any]:
    """The `policy_kwargs` that give a kind of policy its network."""
    if cnn and policy != "CnnPolicy":
        raise UsageError(f"cnn={cnn} is for CnnPolicy, and the policy is {policy}.")
    if policy == "MlpPolicy" and not isinstance(space, spaces.Dict):
        return {}
    if policy != policy_for(space):
        raise UsageError(f"{policy} does not fit these observations; {policy_for(space)} does.")
    if policy == "AfterstatePolicy":
        return {"features_extractor_class": AfterstateCNN, "net_arch": [32]}
    if policy == "MultiInputPolicy":
        return {"features_extractor_class": CombinedExtractor}

    large = is_image_space(space) and _shortest_side(space) >= SMALLEST_FOR_NATURE_CNN
    if cnn in FOR_SCREENS and not large:
        raise UsageError(f"cnn={cnn} needs a uint8 image of 36×36 or more, not {space.shape}.")
    if cnn == "surface" and not SurfaceCNN.fits(space.shape or ()):
        raise UsageError(f"cnn=surface is for the board of tetris-keys, not {space.shape}.")
    return {
        "features_extractor_class": CNNS[cnn or ("nature" if large else "board")],
        "net_arch": [],
    }


def _shortest_side(image: Any) -> int:
    first = isinstance(image, FrameStackSpace) or is_image_space_channels_first(image)
    return min(image.shape[1:] if first else image.shape[:2])
