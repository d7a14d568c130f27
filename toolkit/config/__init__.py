"""One typed config, from a preset, a file and flags."""
