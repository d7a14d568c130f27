# As for SARSA, so that the two can be compared.
steps: 100_000
algo:
  learning_rate: 0.5
  exploration_initial_eps: 0.1
  exploration_final_eps: 0.1
