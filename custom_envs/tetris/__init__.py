"""Tetris: pieces, rules, observations, environments and drawing."""
