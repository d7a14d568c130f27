algo.learning_rate: {low: 1e-4, high: 1e-2, log: true}
algo.gamma: {low: 0.5, high: 0.999, log: true, complement: true}
algo.n_steps: {low: 2, high: 64, log: true}
algo.gae_lambda: {low: 0, high: 1}
algo.ent_coef: {low: 1e-4, high: 0.1, log: true}
algo.vf_coef: {low: 0.1, high: 1, log: true}
algo.normalize_advantage: {choices: [false, true]}
