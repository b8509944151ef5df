"""`python -m geophys.extract` is `geophys extract`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["extract", *sys.argv[1:]]))
