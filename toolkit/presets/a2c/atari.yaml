# SB3's A2C settings, with the entropy and value weights usual for Atari.
steps: 10_000_000
n_envs: 16
train_env:
  clip_rewards: true
  terminal_on_life_loss: true
algo:
  n_steps: 5
  gae_lambda: 1
  normalize_advantage: false
  vf_coef: 0.25
  use_rms_prop: true
  learning_rate: 7e-4
  max_grad_norm: 0.5
eval:
  max_steps: 5000
