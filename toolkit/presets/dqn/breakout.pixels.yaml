minutes: 10
n_envs: 64
# One life a game, with a price on losing it, puts the blame for a miss close to its cause.
# The bonus gets the bat to where the ball comes down, which it would seldom reach by chance.
train_env:
  lives: 1
  life_penalty: 5
  clip_rewards: true
  aim_bonus: 0.5
algo:
  policy_kwargs:
    cnn: attention
    net_arch: [128]
    features_extractor_kwargs: {gain: 4}
  bfloat16: true
  gamma: 0.8
  n_steps: 1
  double_q: false
  learning_rate: 3e-3
  batch_size: 128
  buffer_size: 200_000
  learning_starts: 5000
  target_update_interval: 1280
  exploration: softmax
  exploration_fraction: 0.05
  softmax_final_temperature: 0.1
  exploration_spread: true
eval:
  max_steps: 5000
