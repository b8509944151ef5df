"""Whether blurring the sharper of two clips to match the other undoes what blur does to a score."""

from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import brentq

from benchmarks.accuracy.blur import BLURS, moves_of
from benchmarks.accuracy.degrading import CHANGES, Footage, blurred, degraded
from benchmarks.accuracy.pairs import QUICK_ENCODERS, clips_of, read_pairs, scores, signed
from benchmarks.timing import print_table, scratch_folder
from geophys_core.decisions.bootstrap import Estimate, resample, resampled_mean
from geophys_core.video.playable import playable

# A blurred clip reaches users through a codec, so it is not simply its twin under a Gaussian.
CHANGE = "heavy blur + CRF 23"


def simulated(folder: Path, half: str) -> None:
    pairs = read_pairs(folder, half)
    _report(sorted({pair.plausible for pair in pairs}), clips_of(pairs))


def generated(folder: Path) -> None:
    if clips := sorted(folder.glob("*/*.mp4")):
        _report(clips, clips)
    else:
        print(f"Not run: {folder} holds no <scenario>/*.mp4.")


def fine_detail(clip: Footage) -> float:
    """Second differences over first, at the encoders' size. Contrast does not change it."""
    grey = np.array(
        [cv2.resize(each.mean(2), (224, 224), interpolation=cv2.INTER_AREA) for each in clip.frames]
    )
    first, second = (sum((np.diff(grey, n, axis) ** 2).mean() for axis in (1, 2)) for n in (1, 2))
    return float(np.sqrt(second / first))


def _glimpse(clip: Footage) -> Footage:
    """Its first, middle and last frames."""
    return clip._replace(frames=[clip.frames[at] for at in (0, len(clip.frames) // 2, -1)])


def _matched(clip: Path, other: Path) -> Path:
    """A copy of `clip` with as much fine detail as `other`, written beside that."""
    footage, target = Footage.read(clip), fine_detail(_glimpse(Footage.read(other)))
    share = brentq(
        lambda share: fine_detail(blurred(_glimpse(footage), share)) - target, 1e-4, 0.02, xtol=1e-4
    )
    copy = other.with_name(f"matched_{other.name}")
    copy.write_bytes(playable(*blurred(footage, share)))
    return copy


def _report(clips: list[Path], reference: list[Path]) -> None:
    glimpses = [_glimpse(Footage.read(clip)) for clip in clips]
    versions = {"as it is": glimpses, **{blur: map(CHANGES[blur], glimpses) for blur in BLURS}}
    for name, version in versions.items():
        details = list(map(fine_detail, version))
        print(f"Fine detail, {name}: {min(details):.2f} to {max(details):.2f}")
    with scratch_folder() as scratch:
        copies = degraded(clips, CHANGE, scratch)
        matched = {_matched(clip, copy): copy for clip, copy in copies.items()}
        score = scores([*clips, *copies.values(), *matched], reference, QUICK_ENCODERS[0])
    rows = []
    for name, twins in (("the sharp clip", copies), ("the matched clip", matched)):
        moves = moves_of(score, list(twins), twins)
        mean = Estimate.of(resampled_mean(resample([clip.parent for clip in clips]), moves))
        rows.append([name, signed(mean), f"{np.abs(moves).mean():.2f}", (moves < 0).sum()])
    print(f"\n{len(clips)} clips under {CHANGE}.\n")
    print_table(["Against", "Mean move", "Mean size of move", "Better"], rows)
