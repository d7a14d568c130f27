env:
  id: breakout
train_env:
  lives: 1
  life_penalty: 5
  clip_rewards: true
  aim_bonus: 0.5
algo:
  name: dqn
  policy: auto
  policy_kwargs:
    cnn: attention
    net_arch:
    - 128
    ortho_init: null
    activation_fn: NormReLU
    features_extractor_kwargs:
      channels: null
      layers: null
      features_dim: null
      gain: 4.0
      mirror: null
  learning_rate: 0.003
  learning_rate_decay: 1.0
  gamma: 0.8
  max_grad_norm: 10.0
  curiosity: 0
  buffer_size: 200000
  learning_starts: 5000
  batch_size: 128
  n_steps: 1
  train_freq: 1
  gradient_steps: 1
  target_update_interval: 1280
  tau: 1.0
  exploration_fraction: 0.05
  exploration_initial_eps: 1.0
  exploration_final_eps: 0.05
  cuda_graph: true
  bfloat16: true
  imitation_updates: 3000
  double_q: false
  dueling: null
  loss: squared
  objective: return
  target_shortlist: null
  exploration: softmax
  softmax_initial_temperature: 1.0
  softmax_final_temperature: 0.1
  exploration_spread: true
  prioritized_replay: false
  prioritized_replay_alpha: 0.6
  prioritized_replay_beta0: 0.4
steps: null
minutes: 15.0
n_envs: 64
seed: 3
device: auto
threads: 1
checkpoint_minutes: 2
init_from: null
demos: null
eval:
  count: 10
  episodes: 30
  max_steps: 5000
  stages: 5
  probe_env: {}
