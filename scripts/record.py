"""The same as `rlcade record`."""

import sys

from toolkit.cli import main

if __name__ == "__main__":
    main(["record", *sys.argv[1:]])
