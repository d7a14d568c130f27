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
  n_steps: 1
  double_q: false
  dueling: false
  learning_rate: 5e-3
  batch_size: 128
  buffer_size: 100_000
  target_update_interval: 1280
  exploration: softmax
  softmax_final_temperature: 1
  exploration_spread: true
eval:
  max_steps: 5000
