steps: 200_000
n_envs: 8
train_env:
  patience: 60
algo:
  policy_kwargs:
    cnn: residual
    features_extractor_kwargs:
      channels: 8
      features_dim: 256
  gamma: 0.95
  learning_rate: 5e-4
  n_steps: 8
  ent_coef: 0.02
  normalize_advantage: false
eval:
  count: 6
  episodes: 4
  max_steps: 400
