minutes: 10
n_envs: 64
# One life a game, with a price on losing it, puts the blame for a miss close to its cause.
# The bonus gets the bat near the ball, which it would otherwise seldom hit by chance.
train_env:
  lives: 1
  life_penalty: 5
  clip_rewards: true
  chase_bonus: 0.1
algo:
  policy_kwargs:
    cnn: screen
    net_arch: [128]
  gamma: 0.9
  n_steps: 3
  double_q: false
  learning_rate: 1e-3
  batch_size: 128
  buffer_size: 200_000
  learning_starts: 5000
  target_update_interval: 3200
  exploration: softmax
  exploration_fraction: 0.05
  softmax_final_temperature: 0.1
  exploration_spread: true
eval:
  max_steps: 5000
