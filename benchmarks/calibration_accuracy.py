"""Calibrates on the simulated benchmark's tuning half, and judges its reporting half once.

The size is the one with the best held-out accuracy within the tuning half.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

import geophys
from benchmarks.timing import print_table, scratch_folder
from geophys_core.arrays import Floats
from geophys_core.datasets.folders import grouped_videos
from geophys_core.decisions.gaps import Resampler
from geophys_core.encoders.registry import ENCODERS
from geophys_core.geometry.members import all_members
from geophys_core.stores.recipe import Recipe
from geophys_core.tasks.calibrate import CalibrateTask
from geophys_core.tasks.measuring import measure

SIZES = (1, 5, 10, 20, 40, 80)
LABEL_SEEDS = range(10)


def _figure(value: float, low: float, high: float) -> str:
    return f"{value:.1f} [{low:.1f}, {high:.1f}]"


def _row(name: object, fitted: dict[str, Any]) -> tuple[object, ...]:
    figures = fitted["calibration"]
    held_out, default = (
        _figure(figures[key], *figures[f"{key}_interval"])
        for key in ("held_out", "default_held_out")
    )
    return name, f"{figures['accuracy']:.1f}", held_out, default


def tune(folder: Path, options: dict[str, Any]) -> Any:
    fits = [geophys.fit(folder / "tuning.json", size=n, data_root=folder, **options) for n in SIZES]
    print_table(("Size", "Fitted", "Held out", "Default"), list(map(_row, SIZES, fits)))
    return max(fits, key=lambda each: each["calibration"]["held_out"])


def random_labels(folder: Path, options: dict[str, Any]) -> None:
    pairs, rows = json.loads((folder / "tuning.json").read_text()), []
    with scratch_folder() as scratch:
        for seed in LABEL_SEEDS:
            swaps = np.random.default_rng(seed).integers(0, 2, len(pairs))
            listed = [
                pair | {"valid": pair["invalid"], "invalid": pair["valid"]} if swap else pair
                for pair, swap in zip(pairs, swaps, strict=True)
            ]
            (scratch / "pairs.json").write_text(json.dumps(listed))
            rows.append(
                _row(seed, geophys.fit(scratch / "pairs.json", data_root=folder, **options))
            )
    print_table(("Random labels, seed", "Fitted", "Held out", "Default"), rows)


def _credit(pairs: list[list[str]], config: Any, options: dict[str, Any]) -> Floats:
    verdicts = geophys.compare(pairs, config=config, **options)
    return np.array(
        [
            {second: 1, None: 0.5}.get(verdict["implausible"], 0)
            for (_, second), verdict in zip(pairs, verdicts, strict=True)
        ],
        np.float64,
    )


def _wilson(credit: Floats) -> str:
    interval = binomtest(round(credit.sum()), len(credit)).proportion_ci(method="wilson")
    return _figure(100 * credit.mean(), 100 * interval.low, 100 * interval.high)


def judge(folder: Path, fitted: Any, options: dict[str, Any]) -> None:
    """A kind's pairs are all from different scenes; for all pairs, scenes are resampled."""
    listed = json.loads((folder / "reporting.json").read_text())
    pairs = [[str(folder / pair[role]) for role in ("valid", "invalid")] for pair in listed]
    credit = np.array([_credit(pairs, config, options) for config in (fitted, None)])
    kinds = np.array([pair["viol"] for pair in listed])
    rows = [
        (f"`{kind}`", (kinds == kind).sum(), *map(_wilson, credit[:, kinds == kind]))
        for kind in np.unique(kinds)
    ]
    resampler = Resampler([pair["sub"] for pair in listed])
    *overall, gain = resampler.estimates(100 * np.vstack([credit, credit[0] - credit[1]]).T)
    rows.append(("All", len(pairs), *(_figure(*each) for each in overall)))
    size = fitted["calibration"]["size"]
    print_table(("Violation", "Pairs", f"Calibrated, size {size}", "Published"), rows)
    print(f"Gain: {_figure(*gain)}")


def hindsight(folder: Path, options: dict[str, Any]) -> None:
    """How many candidates show each kind of violation, over both halves. It chooses nothing."""
    right, kinds = [], []
    for half in ("tuning", "reporting"):
        task = CalibrateTask.parse(
            {"pairs": folder / f"{half}.json", "data_root": folder, **options}
        )
        runtime = task.runtime()
        ((videos, sampling, stores),) = task.demands(runtime)
        members = [
            member
            for name, _, prep, layer in stores
            for member in all_members(name, layer, prep, has_cls=ENCODERS[name].has_cls)
        ]
        recipe = Recipe.of(members, sampling, runtime)
        values = measure(videos, recipe, runtime, allow_still=False).values
        right += list(values[1::2] > values[::2])
        kinds += [pair["viol"] for pair in json.loads(Path(task.pairs).read_text())]
    chosen = {f"`{kind}`": np.equal(kinds, kind) for kind in sorted(set(kinds))}
    shares = {name: np.array(right)[at].mean(0) for name, at in chosen.items()}
    shares["All"] = np.mean(right, 0)
    rows = [(name, (each >= 0.9).sum(), f"{100 * each.max():.1f}") for name, each in shares.items()]
    print_table(("Violation", f"Of {len(members)} candidates, right on 90%", "The best"), rows)


def judge_cases(cases: str, fitted: Any, options: dict[str, Any]) -> None:
    found = grouped_videos(cases, "case")
    pairs = [[video.path for video in videos] for videos in found.values()]
    words = {1: "right", 0.5: "undecided", 0: "wrong"}
    columns = [map(words.get, _credit(pairs, config, options)) for config in (fitted, None)]
    print_table(("Case", "Calibrated", "Published"), list(zip(found, *columns, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="The simulated benchmark.")
    parser.add_argument("--cases", help="A folder of labelled cases to judge as well.")
    parser.add_argument("--encoders", default="dinov2-small,vonenet")
    parser.add_argument("--stores")
    given = parser.parse_args()
    options = {"encoders": given.encoders, "stores": given.stores}
    fitted = tune(given.folder, options)
    random_labels(given.folder, options)
    judge(given.folder, fitted, options)
    hindsight(given.folder, options)
    if given.cases:
        judge_cases(given.cases, fitted, options)


if __name__ == "__main__":
    main()
