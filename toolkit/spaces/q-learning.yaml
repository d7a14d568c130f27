algo.learning_rate: {low: 0.005, high: 1, log: true}
algo.learning_rate_decay: {low: 0, high: 1}
algo.gamma: {low: 0.8, high: 0.999, log: true, complement: true}
algo.exploration_fraction: {low: 0.02, high: 1, log: true}
algo.exploration_final_eps:
  {low: 0.002, high: 0.5, log: true, only_if: {algo.exploration: epsilon-greedy}}
algo.softmax_final_temperature:
  {low: 0.01, high: 2, log: true, only_if: {algo.exploration: softmax}}
