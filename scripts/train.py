"""The same as `rlcade train`."""

import sys

from toolkit.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
