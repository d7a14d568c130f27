env:
  id: tetris-keys
train_env:
  reward: teacher
algo:
  name: dqn
  policy: auto
  policy_kwargs:
    cnn: surface
    net_arch:
    - 128
    ortho_init: null
    activation_fn: NormReLU
    features_extractor_kwargs:
      channels: null
      layers: null
      features_dim: null
      gain: null
      mirror: null
  learning_rate: 0.0035
  learning_rate_decay: 1.0
  gamma: 0.55
  max_grad_norm: 10.0
  curiosity: 0
  buffer_size: 100000
  learning_starts: 1000
  batch_size: 128
  n_steps: 1
  train_freq: 1
  gradient_steps: 1
  target_update_interval: 1280
  tau: 1.0
  exploration_fraction: 0.2
  exploration_initial_eps: 1.0
  exploration_final_eps: 0.05
  cuda_graph: true
  bfloat16: false
  imitation_updates: 3000
  double_q: false
  dueling: false
  loss: squared
  objective: return
  target_shortlist: null
  exploration: softmax
  softmax_initial_temperature: 1.0
  softmax_final_temperature: 0.5
  exploration_spread: true
  prioritized_replay: false
  prioritized_replay_alpha: 0.6
  prioritized_replay_beta0: 0.4
steps: null
minutes: 6.0
n_envs: 64
seed: 0
device: auto
threads: 1
checkpoint_minutes: 2
init_from: null
demos: null
eval:
  count: 3
  episodes: 10
  max_steps: 5000
  stages: 5
  probe_env: {}
