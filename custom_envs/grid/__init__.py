"""Gridworlds: a text map, the table of its moves, and its pictures."""
