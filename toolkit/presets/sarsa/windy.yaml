# The textbook's ε and α. Here α also decays, without which SARSA's greedy path never settles.
steps: 100_000
algo:
  learning_rate: 0.5
  exploration_initial_eps: 0.1
  exploration_final_eps: 0.1
