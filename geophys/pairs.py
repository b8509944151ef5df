"""`python -m geophys.pairs` is `geophys pairs`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["pairs", *sys.argv[1:]]))
