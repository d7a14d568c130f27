"""`python -m toolkit` is the `rlcade` command."""

from toolkit.cli import main

main()
