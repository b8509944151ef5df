"""Runs the CPU benchmarks and prints their tables. Run it from the checkout, on an idle machine.

Each part takes minutes, and all of them about an hour and 16 GB of scratch space. A GPU has
`python -m benchmarks.gpu`.
"""

import argparse
import sys
from subprocess import run

from benchmarks.timing import hardware

PARTS = {
    "dinov2": "encoding:dinov2",
    "vone": "encoding:vone_block",
    "four-encoders": "encoding:four_encoders",
    "pick": "encoding:pick_on_arrays",
    "values": "overheads:values_and_startup",
    "memory": "overheads:memory",
    "interfaces": "interfaces:tables",
    "analyses": "interfaces:analyses",
    "scale": "scale:main",
    "release": "release:main",
    "calibration": "calibration:main",
    "physics-iq": "physics_iq:main",
    "report": "report:main",
    "align": "align:main",
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}. Default: all.")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - PARTS.keys():
    parser.error(f"unknown part {min(unknown)}; the parts are {', '.join(PARTS)}")
print(hardware())
for part in parts:
    print(f"\n## {part}\n", flush=True)
    # Each in its own process, so that none inherits another's models or threads.
    script = f"import pkgutil; pkgutil.resolve_name('benchmarks.{PARTS[part]}')()"
    run([sys.executable, "-c", script], check=True)
