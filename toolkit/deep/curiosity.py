"""The intrinsic curiosity module of Pathak et al. (2017), as a callback for any SB3 model."""

import copy
from typing import Any

import numpy as np
import torch as th
import torch.nn.functional as F  # noqa: N812
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.preprocessing import preprocess_obs
from stable_baselines3.common.torch_layers import FlattenExtractor, create_mlp
from torch import nn

from custom_envs.afterstates import AfterstateSpace
from toolkit.deep.extractors import network_defaults, policy_for
from toolkit.deep.restoring import put_moments
from toolkit.errors import UsageError
from toolkit.saving.snapshots import put, take

FEATURES, HIDDEN, LEARNING_RATE = 32, 128, 1e-3
FORWARD_SHARE = 0.2  # the paper's β


class CuriosityModule(nn.Module):
    """Features φ that reveal the action between two states, and a model of where an action leads.

    The inverse model alone shapes φ, so what the agent cannot affect does not surprise it.
    """

    def __init__(self, space: spaces.Space, actions: int) -> None:
        super().__init__()
        self._space, self._actions = space, actions
        network = network_defaults(policy_for(space), space)
        extractor = network.get("features_extractor_class", FlattenExtractor)(space)
        head = create_mlp(extractor.features_dim, FEATURES, [HIDDEN])
        # Normalised, so that a surprise is of the order of 1 whatever the observations are.
        self.encoder = nn.Sequential(
            extractor, *head, nn.LayerNorm(FEATURES, elementwise_affine=False)
        )
        self.inverse_model = nn.Sequential(*create_mlp(2 * FEATURES, actions, [HIDDEN]))
        self.forward_model = nn.Sequential(*create_mlp(FEATURES + actions, FEATURES, [HIDDEN]))

    def forward(self, before: Any, actions: th.Tensor, after: Any) -> tuple[th.Tensor, th.Tensor]:
        """Each transition's surprise, and the loss."""
        phi, next_phi = (
            self.encoder(preprocess_obs(seen, self._space)) for seen in (before, after)
        )
        inverse_loss = F.cross_entropy(self.inverse_model(th.cat([phi, next_phi], 1)), actions)
        predicted = self.forward_model(th.cat([phi.detach(), F.one_hot(actions, self._actions)], 1))
        surprise = (predicted - next_phi.detach()).square().mean(dim=1)
        return surprise.detach(), (
            1 - FORWARD_SHARE
        ) * inverse_loss + FORWARD_SHARE * surprise.mean()


class Curiosity(BaseCallback):
    """Adds `weight` times the surprise to each reward, and learns from the step.

    Episodes' scores are counted before this, so they stay the game's own.
    """

    def __init__(self, model: BaseAlgorithm, weight: float) -> None:
        super().__init__()
        if isinstance(model.observation_space, AfterstateSpace):
            raise UsageError("Curiosity cannot read afterstates. Set env.obs_type=board.")
        actions = spaces.flatdim(model.action_space)
        self._module = CuriosityModule(model.observation_space, actions).to(model.device)
        self._optimizer = th.optim.Adam(self._module.parameters(), LEARNING_RATE, fused=True)
        self._weight = weight

    def take_state(self) -> dict[str, Any]:
        moments = self._optimizer.state_dict()["state"]
        return take({"weights": self._module.state_dict(), "optimizer": moments})

    def put_state(self, state: dict[str, Any]) -> None:
        put(self._module.state_dict(), state["weights"])
        put_moments(self._optimizer, state["optimizer"])

    def _on_step(self) -> bool:
        model: Any = self.model
        step = self.locals
        after = copy.deepcopy(step["new_obs"])
        for env in np.flatnonzero(step["dones"]):  # these show their next episode already
            final = step["infos"][env]["terminal_observation"]
            for key in final if isinstance(final, dict) else ():
                after[key][env] = final[key]
            if not isinstance(final, dict):
                after[env] = final
        before, after = (model.policy.obs_to_tensor(seen)[0] for seen in (model._last_obs, after))
        surprise, loss = self._module(
            before, th.as_tensor(step["actions"], device=model.device), after
        )
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.step()

        bonus = self._weight * surprise.cpu().numpy()
        step["rewards"] += bonus  # in place, before the model stores them
        self.logger.record_mean("rollout/intrinsic_reward_mean", float(bonus.mean()))
        return True
