algo.learning_rate: {low: 2e-4, high: 0.5, log: true}
algo.learning_rate_decay: {low: 0, high: 1}
