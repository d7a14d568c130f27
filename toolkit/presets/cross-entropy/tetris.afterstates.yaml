steps: 6_000_000
train_env:
  height: 7
eval:
  max_steps: 1000
  probe_env:
    height: 6
