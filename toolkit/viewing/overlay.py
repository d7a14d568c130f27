"""A panel of an agent's Q-values or action probabilities, to go beside the game."""

import numpy as np

from custom_envs.canvas import BACKGROUND, CARD, FRAME, LABEL, WHITE, pygame, to_array, write

WIDTH, MARGIN, HEADING, ROW_HEIGHT = 240, 16, 56, 44
CHOSEN = (98, 214, 104)


class Overlay:
    """One step's figures. Calling it with a height draws the panel."""

    def __init__(
        self,
        kind: str,
        names: list[str],
        values: np.ndarray,
        masks: np.ndarray | None,
        chosen: int,
    ) -> None:
        self._kind, self._names, self._values, self._chosen = kind, names, values, chosen
        legal = np.isfinite(values) if masks is None else np.isfinite(values) & masks
        legal[chosen] = True
        self._legal = np.flatnonzero(legal)

    def __call__(self, height: int) -> np.ndarray:
        panel = pygame.Surface((WIDTH, height))
        panel.fill(BACKGROUND)
        actions, title = self._legal, self._kind.upper()
        room = max(1, (height - HEADING) // ROW_HEIGHT)
        if len(actions) > room:
            title += f", BEST {room} OF {len(actions)}"
            actions = actions[np.argsort(-self._values[actions], kind="stable")[:room]]
        write(panel, title, 20, LABEL, (WIDTH // 2, 32))

        values = self._values[actions]
        # Q-values differ by little, so their bars span the range that is shown.
        spread = 0.1 + 0.9 * (values - values.min()) / (np.ptp(values) or 1)
        shares = values if self._kind == "probability" else spread
        for row, (action, value, share) in enumerate(zip(actions, values, shares, strict=True)):
            top, chosen = HEADING + row * ROW_HEIGHT, action == self._chosen
            colour = WHITE if chosen else LABEL
            write(panel, self._names[action], 20, colour, (MARGIN, top + 10), "midleft")
            write(panel, f"{value:.3f}", 20, colour, (WIDTH - MARGIN, top + 10), "midright")
            bar = pygame.Rect(MARGIN, top + 21, WIDTH - 2 * MARGIN, 10)
            pygame.draw.rect(panel, CARD, bar, border_radius=3)
            bar.width = round(bar.width * np.nan_to_num(share))
            pygame.draw.rect(panel, CHOSEN if chosen else FRAME, bar, border_radius=3)
        return to_array(panel)
