# For RL Zoo: the aids and settings of rlcade's Breakout preset, as far as stock SB3 has them.
# The learning rate is a third of the preset's, as a guess for the larger network. None is tuned.
rlcade/Breakout-v0:
  policy: CnnPolicy
  n_timesteps: 1500000
  n_envs: 64
  env_kwargs: {lives: 1, life_penalty: 5, clip_rewards: true, aim_bonus: 0.5}
  gamma: 0.8
  learning_rate: lin_0.001
  batch_size: 128
  train_freq: 1
  buffer_size: 200000
  learning_starts: 5000
  target_update_interval: 1280
  exploration_fraction: 0.05
