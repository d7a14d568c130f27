minutes: 10
n_envs: 64
# Random keys almost never clear a line, so training pays for keys that lead to good placements.
# The teacher sets the reward only: the network sees nothing but the image.
train_env:
  reward: teacher
algo:
  policy_kwargs:
    cnn: surface
    net_arch: [128]
  gamma: 0.6
  gae_lambda: 0
  n_steps: 2
  ent_coef: 0.05
  max_grad_norm: 0.5
eval:
  max_steps: 5000
