steps: 10_000_000
n_envs: 32
train_env:
  clip_rewards: true
  terminal_on_life_loss: true
algo:
  policy_kwargs:
    net_arch: [256]
  n_steps: 3
  loss: huber
  learning_rate: 3e-4
  batch_size: 128
  buffer_size: 500_000
  learning_starts: 20_000
  target_update_interval: 6400
  exploration_fraction: 0.05
  exploration_final_eps: 0.01
eval:
  max_steps: 5000
