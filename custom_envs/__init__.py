"""rlcade's games. Importing this package registers them with Gymnasium."""

import gymnasium

for _name, _module in {
    "GridWorld": "grid.env",
    "CornerGridWorld": "grid.env",
    "WindyGridWorld": "grid.env",
    "Tetris": "tetris.env",
    "TetrisKeys": "tetris.keys_env",
    "Breakout": "breakout.env",
    "Atari": "atari",
}.items():
    gymnasium.register(
        f"rlcade/{_name}-v0",
        entry_point=f"custom_envs.{_module}:{_name}Env",
        vector_entry_point=f"custom_envs.{_module}:{_name}VectorEnv",
    )

gymnasium.register("rlcade/Mario-v0", entry_point="custom_envs.mario:MarioEnv")
