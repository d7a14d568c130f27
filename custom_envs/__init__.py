"""rlcade's games. Importing this package registers them with Gymnasium."""

import gymnasium

gymnasium.register(
    "rlcade/Tetris-v0",
    entry_point="custom_envs.tetris.env:TetrisEnv",
    vector_entry_point="custom_envs.tetris.env:TetrisVectorEnv",
)
