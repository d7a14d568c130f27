algo.learning_rate: {low: 0.005, high: 1, log: true}
algo.learning_rate_decay: {low: 0, high: 1}
algo.gamma: {low: 0.8, high: 0.999, log: true, complement: true}
algo.policy_learning_rate: {low: 2e-4, high: 1, log: true}
