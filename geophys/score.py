"""`python -m geophys.score` is `geophys score`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["score", *sys.argv[1:]]))
