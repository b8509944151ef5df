"""`python -m geophys.calibrate` is `geophys calibrate`."""

import sys

from geophys.cli import main

if __name__ == "__main__":
    sys.exit(main(["calibrate", *sys.argv[1:]]))
