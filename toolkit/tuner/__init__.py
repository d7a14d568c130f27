"""`rlcade tune`: the objective that `tuning` is handed, its spaces, and a study's output."""
