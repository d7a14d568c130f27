# Undiscounted, with every step alike, the first values run away before the goal is found.
steps: 200_000
algo:
  gamma: 0.95
  n_steps: 5
  normalize_advantage: false
