"""The deep agents: subclasses of Stable-Baselines3's, and their parts."""
