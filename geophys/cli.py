"""The `geophys` command. A command's flags come from the fields of its class in the core."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from geophys_core import __version__
from geophys_core.errors import GeoPhysError, explain

# Name: its class under geophys_core, imported only when it runs, and what it does.
COMMANDS = {
    "score": (
        "tasks.commands:Score",
        "Score each video: 0.5 is typical, higher is less plausible.",
    ),
    "pairs": ("tasks.commands:Pairs", "Say which video of each pair is the less plausible one."),
    "select": ("tasks.commands:Select", "Pick the most plausible candidate of each scenario."),
    "explain": ("tasks.explain:Explain", "Show when and where a video's physics breaks."),
    "report": ("tasks.report:Report", "Put a folder of results on one page that opens offline."),
    "calibrate": ("tasks.calibrate:Calibrate", "Choose members that suit your labelled pairs."),
    "layers": ("tasks.layers:Layers", "Plot each signal against an encoder's depth."),
    "align": ("tasks.align:Align", "Set a trajectory's speed beside an EEG trace."),
    "physics-iq": ("tasks.physics_iq:PhysicsIQ", "The Physics-IQ score, Original and Verified."),
    "audit": ("tasks.audit:Audit", "Hold a metric against a still frame and against people."),
    "study": ("tasks.study:Study", "Write a page on which people vote between clips."),
    "extract": ("tasks.extract:Extract", "Encode videos ahead of time, or show what is stored."),
    "detect": ("tasks.commands:Detect", "The paper's pair accuracies on LikePhys and IntPhys 2."),
    "verify": ("tasks.commands:Verify", "The paper's best-of-16 scores on Physics-IQ."),
    "benchmark": ("tasks.benchmark:Benchmark", "Score any verifier's picks on Physics-IQ."),
    "export-features": ("tasks.features:ExportFeatures", "Write stores in the released layout."),
    "check-features": ("tasks.features:CheckFeatures", "Compare our features with released ones."),
    "prune": ("tasks.prune:Prune", "Remove stores from the cache."),
    "fetch": ("tasks.fetch:Fetch", "Download weights, the release or a benchmark."),
    "init": ("workflow.folder:Init", "Set up a working folder for the Snakemake workflow."),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GeoPhysError(f"{message}; see `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0; 1 if a video was too short or unreadable; 2 for a wrong call or set-up."""
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would flush into the pipe again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GeoPhysError, OSError) as error:
        print(f"geophys: error: {explain(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("geophys: interrupted; the videos that were finished stay cached", file=sys.stderr)
        return 130


def _run(arguments: Sequence[str]) -> int:
    parser = _Parser(prog="geophys", description="Judge whether videos obey physics.")
    parser.add_argument("--version", action="version", version=f"geophys {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    parsers = {
        name: subparsers.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for name, (_, purpose) in COMMANDS.items()
    }
    name = arguments[0] if arguments else ""
    if name not in COMMANDS:
        parser.parse_args(arguments[:1])

    from geophys.flags import add_flags
    from geophys_core.reports.terminal import log_to

    command = pkgutil.resolve_name(f"geophys_core.{COMMANDS[name][0]}")
    add_flags(parsers[name], command)
    given = vars(parsers[name].parse_args(arguments[1:]))
    with log_to(sys.stderr):
        status: int = command.parse(given).run()
    return status
