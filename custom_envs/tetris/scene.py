"""The well, its blocks and the side panel, as both Tetris games draw them."""

from functools import cache

import numpy as np

from custom_envs.canvas import BACKGROUND, CARD, FIELD, FRAME, LABEL, WHITE, Colour, pygame, write
from custom_envs.tetris.pieces import NAMES, shape

PIECE_COLOURS = {
    "I": (58, 208, 232),
    "O": (250, 208, 58),
    "T": (178, 102, 240),
    "S": (98, 214, 104),
    "Z": (242, 88, 98),
    "J": (78, 128, 246),
    "L": (250, 152, 56),
}
GRID = (24, 27, 44)

MARGIN, PANEL_WIDTH, CARD_HEIGHT, CARD_GAP = 20, 132, 68, 12


class Scene:
    """The well, its blocks and the side panel, with `sky_rows` free above the well."""

    def __init__(
        self, board: np.ndarray, sky_rows: int, figures: dict[str, int], next_piece: int | None
    ) -> None:
        rows, columns = board.shape
        self.cell = int(np.clip(576 // max(rows + sky_rows, columns), 4, 30)) // 2 * 2
        self.well = pygame.Rect(
            MARGIN, MARGIN + sky_rows * self.cell, columns * self.cell, rows * self.cell
        )
        panel_bottom = MARGIN + (len(figures) + 2) * (CARD_HEIGHT + CARD_GAP) - CARD_GAP
        size = self.well.right + PANEL_WIDTH + 2 * MARGIN, max(self.well.bottom, panel_bottom)
        self.well.bottom = size[1]
        self.surface = pygame.Surface((size[0], size[1] + MARGIN))
        self.surface.fill(BACKGROUND)
        self._add_well(board)
        self._add_panel(figures, next_piece)

    def add_piece(
        self, piece: int, cells: np.ndarray, row: int, column: int, ghost: bool = False
    ) -> None:
        for down, across in np.argwhere(cells):
            self.surface.blit(
                _block(piece, self.cell, ghost), self._at(row + down, column + across)
            )

    def brighten(self, row: int) -> None:
        strip = (self._at(row, 0), (self.well.width, self.cell))
        self.surface.fill((70, 70, 70), strip, pygame.BLEND_RGB_ADD)

    def add_banner(self, text: str) -> None:
        banner = pygame.Rect(0, 0, self.well.width, 2 * self.cell)
        banner.center = self.well.center
        self.surface.fill(CARD, banner)
        write(self.surface, text, min(40, self.well.width // 5), WHITE, banner.center)

    def _at(self, row: int, column: int) -> tuple[int, int]:
        return self.well.left + column * self.cell, self.well.top + row * self.cell

    def _add_well(self, board: np.ndarray) -> None:
        well = self.well
        self.surface.fill(FRAME, (well.left - 4, well.top, well.width + 8, well.height + 4))
        self.surface.fill(FIELD, well)
        for x in range(well.left + self.cell, well.right, self.cell):
            pygame.draw.line(self.surface, GRID, (x, well.top), (x, well.bottom - 1))
        for y in range(well.top, well.bottom, self.cell):
            pygame.draw.line(self.surface, GRID, (well.left, y), (well.right - 1, y))
        for row, column in np.argwhere(board).tolist():
            block = _block(int(board[row, column]) - 1, self.cell, False)
            self.surface.blit(block, self._at(row, column))

    def _add_panel(self, figures: dict[str, int], next_piece: int | None) -> None:
        card = pygame.Rect(self.well.right + MARGIN, MARGIN, PANEL_WIDTH, CARD_HEIGHT)
        for index, letter in enumerate("TETRIS"):
            centre = card.left + 11 + 22 * index, card.centery
            write(self.surface, letter, 40, PIECE_COLOURS["ZLOSIT"[index]], centre)
        for name in [*figures, *["next"] * (next_piece is not None)]:
            card.top += CARD_HEIGHT + CARD_GAP
            pygame.draw.rect(self.surface, CARD, card, border_radius=8)
            write(self.surface, name.upper(), 18, LABEL, (card.centerx, card.top + 16))
            if name == "next" and next_piece is not None:
                self._add_preview(next_piece, card.centerx, card.top + 44)
            else:
                write(self.surface, f"{figures[name]:,}", 30, WHITE, (card.centerx, card.top + 44))

    def _add_preview(self, piece: int, x: int, y: int, cell: int = 16) -> None:
        cells = shape(piece)
        for down, across in (np.argwhere(cells) - np.array(cells.shape) / 2) * cell:
            self.surface.blit(_block(piece, cell, False), (x + across, y + down))


@cache
def _block(piece: int, size: int, ghost: bool) -> pygame.Surface:
    """One bevelled cell of a piece, or the outline that marks where it will land."""
    colour = pygame.Color(PIECE_COLOURS[NAMES[piece]])
    block = pygame.Surface((size, size), pygame.SRCALPHA)
    outer, radius = block.get_rect().inflate(-1, -1), size // 7

    def layer(towards: Colour, share: float, area: pygame.Rect, outline: int = 0) -> None:
        pygame.draw.rect(block, colour.lerp(towards, share), area, outline, radius)

    if ghost:
        layer(FIELD, 0.55, outer, 2)
    else:
        bevel = max(1, size // 10)
        layer(FIELD, 0.35, outer)
        layer(WHITE, 0.4, pygame.Rect(outer.topleft, (outer.w - bevel, outer.h - bevel)))
        layer(WHITE, 0.0, outer.inflate(-2 * bevel, -2 * bevel))
    return block
