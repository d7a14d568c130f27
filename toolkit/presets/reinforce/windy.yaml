# A random walk takes thousands of steps to find the goal, and one such return wrecks the policy.
steps: 2_000_000
train_env:
  max_episode_steps: 30
algo:
  learning_rate: 0.02
  policy_learning_rate: 0.002
