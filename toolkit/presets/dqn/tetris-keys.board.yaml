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
  gamma: 0.55
  n_steps: 1
  double_q: false
  dueling: false
  # At twice this rate, some seeds learn nothing.
  learning_rate: 3.5e-3
  batch_size: 128
  buffer_size: 100_000
  target_update_interval: 1280
  exploration: softmax
  softmax_final_temperature: 0.5
  exploration_spread: true
eval:
  max_steps: 5000
