"""The same as `rlcade tune`."""

import sys

from toolkit.cli import main

if __name__ == "__main__":
    main(["tune", *sys.argv[1:]])
