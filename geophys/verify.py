"""`python -m geophys.verify` is `geophys verify`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["verify", *sys.argv[1:]]))
