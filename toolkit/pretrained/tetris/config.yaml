env:
  id: tetris
train_env:
  height: 7
algo:
  name: dqn
  policy: auto
  policy_kwargs:
    cnn: null
    net_arch: null
    ortho_init: null
    activation_fn: ReLU
    features_extractor_kwargs:
      channels: 16
      layers: 2
      features_dim: null
      gain: null
      mirror: true
  learning_rate: 0.005
  learning_rate_decay: 1.0
  gamma: 0.95
  max_grad_norm: 0.1
  curiosity: 0
  buffer_size: 100000
  learning_starts: 1000
  batch_size: 256
  n_steps: 1
  train_freq: 1
  gradient_steps: 1
  target_update_interval: 1
  tau: 0.2
  exploration_fraction: 0.2
  exploration_initial_eps: 1.0
  exploration_final_eps: 0.05
  cuda_graph: true
  bfloat16: false
  imitation_updates: 3000
  double_q: false
  dueling: null
  loss: squared
  objective: survival
  target_shortlist: 2
  exploration: softmax
  softmax_initial_temperature: 0.7
  softmax_final_temperature: 0.7
  exploration_spread: true
  prioritized_replay: false
  prioritized_replay_alpha: 0.6
  prioritized_replay_beta0: 0.4
steps: null
minutes: 12.0
n_envs: 64
seed: 0
device: auto
threads: 1
checkpoint_minutes: 2
init_from: null
demos: null
eval:
  count: 4
  episodes: 10
  max_steps: 1000
  stages: 5
  probe_env:
    height: 6
