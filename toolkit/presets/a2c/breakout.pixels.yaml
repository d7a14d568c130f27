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
  n_steps: 2
  gae_lambda: 0
  learning_rate: 2e-3
  ent_coef: 0.05
  max_grad_norm: 0.5
eval:
  max_steps: 5000
