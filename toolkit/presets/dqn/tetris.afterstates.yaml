# A CNN learns to survive on a short board, where top-outs are frequent enough to learn from.
# It sums over rows, so the same weights play a board of any height.
minutes: 5
n_envs: 64
train_env:
  height: 7
algo:
  objective: survival
  gamma: 0.95
  n_steps: 1
  double_q: false
  target_shortlist: 2
  policy_kwargs:
    activation_fn: ReLU
    features_extractor_kwargs: {channels: 16, layers: 2, mirror: true}
  learning_rate: 5e-3
  batch_size: 256
  buffer_size: 100_000
  max_grad_norm: 0.1
  target_update_interval: 1
  tau: 0.2
  # Careless envs supply the ragged boards that a good player rarely meets but must escape from.
  exploration: softmax
  softmax_initial_temperature: 0.7
  softmax_final_temperature: 0.7
  exploration_spread: true
eval:
  max_steps: 1000
  probe_env:
    height: 6
