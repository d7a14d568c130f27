import numpy as np
import torch as th

from toolkit.deep.surface import DEPTH, LEFT, RIGHT, crop_piece, surface_patches


def test_a_patch_is_the_cells_around_a_columns_top():
    generator = np.random.default_rng(0)
    heights = np.array([0, 22, 3, 7, 1, 21, 4, 4, 12, 2])
    board = (generator.random((22, 10)) < 0.7) & (np.arange(22)[:, None] > 22 - heights)
    board |= np.arange(22)[:, None] == 22 - heights

    def cell(row, column):
        return not 0 <= column < 10 or row >= 22 or (row >= 0 and board[row, column])

    (patches,) = surface_patches(th.tensor(board[None]).float())
    for column, top in enumerate(22 - heights):
        expected = [
            cell(row, across)
            for row in range(top - DEPTH, top + DEPTH)
            for across in range(column - LEFT, column + RIGHT + 1)
        ]
        assert patches[column, : len(expected)].tolist() == expected


def test_a_piece_looks_the_same_wherever_it_is():
    planes = th.zeros(2, 22, 10)
    for plane, (row, column) in zip(planes, [(0, 0), (20, 7)], strict=True):
        plane[row, column + 1] = plane[row + 1, column : column + 3] = 1
    shapes, columns = crop_piece(planes)
    assert shapes.tolist() == [[0, 1, 0, 0, 1, 1, 1, 0, *[0] * 8]] * 2
    assert columns.tolist() == [0, 7]
