algo.learning_rate: {low: 1e-4, high: 1e-2, log: true}
algo.gamma: {low: 0.8, high: 0.999, log: true, complement: true}
algo.batch_size: {low: 32, high: 256, powers_of_two: true}
algo.n_steps: {low: 1, high: 8}
algo.target_update_interval: {low: 50, high: 10_000, log: true, only_if: {algo.tau: 1}}
algo.exploration_fraction: {low: 0.02, high: 0.6, log: true}
algo.exploration_final_eps: {low: 0.002, high: 0.2, log: true}
algo.n_quantiles: {low: 8, high: 128, powers_of_two: true}
