# A random walk takes thousands of steps to find the goal, and such returns swamp all later ones.
steps: 2_000_000
train_env:
  max_episode_steps: 100
algo:
  exploration_initial_eps: 0.3
