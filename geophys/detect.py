"""`python -m geophys.detect` is `geophys detect`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["detect", *sys.argv[1:]]))
