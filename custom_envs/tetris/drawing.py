"""Tetris as people see it: the well, coloured pieces that fall, and the score."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from custom_envs.canvas import Colour, pygame, to_array, write
from custom_envs.tetris.pieces import NAMES, shape
from custom_envs.tetris.rules import landing, paint

PIECE_COLOURS = {
    "I": (58, 208, 232),
    "O": (250, 208, 58),
    "T": (178, 102, 240),
    "S": (98, 214, 104),
    "Z": (242, 88, 98),
    "J": (78, 128, 246),
    "L": (250, 152, 56),
}
BACKGROUND, WELL, GRID, CARD = (17, 19, 32), (9, 10, 19), (24, 27, 44), (29, 33, 54)
FRAME, LABEL, WHITE = (74, 82, 126), (142, 150, 190), (244, 246, 255)

MARGIN, PANEL_WIDTH, CARD_HEIGHT, CARD_GAP = 20, 132, 68, 12
SKY_ROWS = 4  # above the well, where a piece waits
ROWS_PER_FRAME, FLASH_FRAMES = 3, 3


def still(board: np.ndarray, game: np.record, preview: bool, over: bool) -> np.ndarray:
    """The position, with the piece waiting above the well."""
    scene = _Scene(board, game, preview)
    cells = shape(game["piece"])
    scene.add_piece(game["piece"], cells, -len(cells) - 1, (board.shape[1] - cells.shape[1]) // 2)
    if over:
        scene.add_banner("GAME OVER")
    return to_array(scene.surface)


def move(board: np.ndarray, game: np.record, preview: bool, action: int) -> Iterator[np.ndarray]:
    """The piece falling to where `action` puts it, and a flash of the lines that it fills."""
    piece = int(game["piece"])
    rows, surface = (np.empty(length, np.int32) for length in board.shape)
    rotation, row, column = landing(board, rows, surface, piece, action)
    cells = shape(piece, rotation)
    scene = _Scene(board, game, preview)
    scene.add_piece(piece, cells, row, column, ghost=True)
    backdrop = scene.surface
    for falling_row in [*range(-len(cells), row, ROWS_PER_FRAME), row]:
        scene.surface = backdrop.copy()
        scene.add_piece(piece, cells, falling_row, column)
        yield to_array(scene.surface)

    if row >= 0:
        locked = board.copy()
        paint(locked, piece, rotation, row, column, 1)
        full_rows = np.flatnonzero(locked.all(axis=1)).tolist()
        for _ in range(FLASH_FRAMES if len(full_rows) else 0):
            for full_row in full_rows:
                scene.brighten(full_row)
            yield to_array(scene.surface)


class _Scene:
    """A surface with the well, its blocks and the side panel drawn on it."""

    def __init__(self, board: np.ndarray, game: np.record, preview: bool) -> None:
        rows, columns = board.shape
        self.cell = int(np.clip(576 // max(rows + SKY_ROWS, columns), 4, 30)) // 2 * 2
        self.well = pygame.Rect(
            MARGIN, MARGIN + SKY_ROWS * self.cell, columns * self.cell, rows * self.cell
        )
        panel_bottom = MARGIN + 5 * (CARD_HEIGHT + CARD_GAP) - CARD_GAP
        size = self.well.right + PANEL_WIDTH + 2 * MARGIN, max(self.well.bottom, panel_bottom)
        self.well.bottom = size[1]
        self.surface = pygame.Surface((size[0], size[1] + MARGIN))
        self.surface.fill(BACKGROUND)
        self._add_well(board)
        self._add_panel(game, preview)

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
        self.surface.fill(WELL, well)
        for x in range(well.left + self.cell, well.right, self.cell):
            pygame.draw.line(self.surface, GRID, (x, well.top), (x, well.bottom - 1))
        for y in range(well.top, well.bottom, self.cell):
            pygame.draw.line(self.surface, GRID, (well.left, y), (well.right - 1, y))
        for row, column in np.argwhere(board).tolist():
            block = _block(int(board[row, column]) - 1, self.cell, False)
            self.surface.blit(block, self._at(row, column))

    def _add_panel(self, game: np.record, preview: bool) -> None:
        card = pygame.Rect(self.well.right + MARGIN, MARGIN, PANEL_WIDTH, CARD_HEIGHT)
        for index, letter in enumerate("TETRIS"):
            centre = card.left + 11 + 22 * index, card.centery
            write(self.surface, letter, 40, PIECE_COLOURS["ZLOSIT"[index]], centre)
        for name in ["lines", "score", "pieces", *["next"] * preview]:
            card.top += CARD_HEIGHT + CARD_GAP
            pygame.draw.rect(self.surface, CARD, card, border_radius=8)
            write(self.surface, name.upper(), 18, LABEL, (card.centerx, card.top + 16))
            if name == "next":
                self._add_preview(game["next_piece"], card.centerx, card.top + 44)
            else:
                write(self.surface, f"{game[name]:,}", 30, WHITE, (card.centerx, card.top + 44))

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
        layer(WELL, 0.55, outer, 2)
    else:
        bevel = max(1, size // 10)
        layer(WELL, 0.35, outer)
        layer(WHITE, 0.4, pygame.Rect(outer.topleft, (outer.w - bevel, outer.h - bevel)))
        layer(WHITE, 0.0, outer.inflate(-2 * bevel, -2 * bevel))
    return block
