minutes: 10
n_envs: 64
# One life a game, with a price on losing it, puts the blame for a miss close to its cause.
train_env:
  lives: 1
  life_penalty: 2
  clip_rewards: true
algo:
  policy_kwargs:
    cnn: screen
  gamma: 0.95
  n_steps: 5
  double_q: false
  learning_rate: 1e-3
  batch_size: 256
  buffer_size: 200_000
  learning_starts: 5000
  target_update_interval: 3200
  exploration_fraction: 0.05
  exploration_final_eps: 0.1
  exploration_spread: true
eval:
  max_steps: 5000
