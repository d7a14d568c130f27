# A short board ends games soon enough to learn from. The same weights play any height.
# On 6 rows it learns sooner, but some seeds then play a tall board badly.
minutes: 10
n_envs: 32
train_env:
  height: 7
algo:
  policy_kwargs:
    activation_fn: ReLU
  gamma: 0.98
  n_steps: 2
  gae_lambda: 0
  learning_rate: 3e-3
  # With less, the policy is soon certain of itself, and stops improving.
  ent_coef: 0.15
  max_grad_norm: 0.5
eval:
  max_steps: 1000
  probe_env:
    height: 6
