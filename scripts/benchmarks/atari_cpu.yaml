# DQN on Atari, for a run of some minutes on a CPU.
algo:
  policy_kwargs: {cnn: screen, net_arch: []}
  bfloat16: true
  double_q: false
  gamma: 0.97
  n_steps: 5
  learning_rate: 1e-3
  batch_size: 64
  buffer_size: 200_000
  learning_starts: 5000
  target_update_interval: 3200
  exploration_fraction: 0.1
eval: {count: 6, episodes: 5}
