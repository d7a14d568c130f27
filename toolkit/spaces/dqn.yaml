algo.learning_rate: {low: 1e-4, high: 1e-2, log: true}
algo.gamma: {low: 0.5, high: 0.999, log: true, complement: true}
algo.batch_size: {low: 32, high: 256, powers_of_two: true}
algo.n_steps: {low: 1, high: 8}
algo.target_update_interval: {low: 50, high: 10_000, log: true, only_if: {algo.tau: 1}}
algo.exploration_fraction: {low: 0.02, high: 0.6, log: true}
algo.tau: {low: 0.02, high: 1, log: true, only_if: {algo.target_update_interval: 1}}
algo.exploration_final_eps:
  {low: 0.002, high: 0.2, log: true, only_if: {algo.exploration: epsilon-greedy}}
algo.softmax_final_temperature:
  {low: 0.02, high: 2, log: true, only_if: {algo.exploration: softmax}}
