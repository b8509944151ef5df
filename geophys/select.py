"""`python -m geophys.select` is `geophys select`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["select", *sys.argv[1:]]))
