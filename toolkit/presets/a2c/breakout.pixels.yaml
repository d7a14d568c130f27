minutes: 10
n_envs: 64
# One life a game, with a price on losing it, puts the blame for a miss close to its cause.
# The bonus gets the bat near the ball, which it would otherwise seldom hit by chance.
train_env:
  lives: 1
  life_penalty: 2
  clip_rewards: true
  chase_bonus: 0.2
algo:
  policy_kwargs:
    cnn: screen
    features_extractor_kwargs: {gain: 8}
  gamma: 0.95
  n_steps: 8
  gae_lambda: 0.9
  learning_rate: 7e-4
  ent_coef: 0.05
  max_grad_norm: 0.5
eval:
  max_steps: 5000
