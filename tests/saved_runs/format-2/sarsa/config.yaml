env:
  id: gridworld
train_env: {}
algo:
  name: sarsa
  gamma: 0.9
  use_table: null
  learning_rate: 0.3
  learning_rate_decay: 1.0
  initial_value: 0
  exploration: epsilon-greedy
  exploration_fraction: 0.5
  exploration_initial_eps: 1.0
  exploration_final_eps: 0.05
  softmax_initial_temperature: 1.0
  softmax_final_temperature: 0.05
steps: 2000
minutes: null
n_envs: 16
seed: 0
device: auto
threads: null
checkpoint_minutes: 2
init_from: null
demos: null
eval:
  count: 1
  episodes: 50
  max_steps: null
  stages: 1
  probe_env: {}
