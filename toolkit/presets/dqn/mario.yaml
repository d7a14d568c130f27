# The emulator is the slow part, so each step is replayed eight times.
steps: 150_000
n_envs: 8
train_env:
  patience: 60
algo:
  policy_kwargs:
    cnn: residual
    net_arch: []
    features_extractor_kwargs:
      channels: 8
      features_dim: 256
  gamma: 0.95
  learning_rate: 1e-3
  batch_size: 64
  buffer_size: 100_000
  learning_starts: 2000
  target_update_interval: 1000
  exploration_fraction: 0.2
  exploration_final_eps: 0.05
  exploration_spread: true
eval:
  count: 6
  episodes: 4
  max_steps: 400
