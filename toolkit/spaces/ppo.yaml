algo.learning_rate: {low: 1e-4, high: 1e-2, log: true}
algo.gamma: {low: 0.8, high: 0.999, log: true, complement: true}
algo.n_steps: {low: 16, high: 256, powers_of_two: true}
algo.batch_size: {low: 64, high: 512, powers_of_two: true}
algo.n_epochs: {low: 2, high: 12, log: true}
algo.gae_lambda: {low: 0.7, high: 0.99, log: true, complement: true}
algo.ent_coef: {low: 1e-4, high: 0.1, log: true}
algo.clip_range: {low: 0.1, high: 0.4}
