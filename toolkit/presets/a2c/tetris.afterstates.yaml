# A short board ends games soon enough to learn from. The same weights play any height.
minutes: 10
n_envs: 32
train_env:
  height: 6
algo:
  policy_kwargs:
    activation_fn: ReLU
  gamma: 0.9
  n_steps: 4
  gae_lambda: 0.5
  learning_rate: 5e-3
  ent_coef: 0.005
  max_grad_norm: 0.5
eval:
  max_steps: 1000
  probe_env:
    height: 6
