"""From each scene's eight quantities to the Original and Verified scores. Pure NumPy.

`quantities` is always [scenes, 8] in the order of QUANTITIES, and scores are in points.
"""

import numpy as np

from geophys_core.arrays import Floats

METRICS = ("spatial_iou", "weighted_spatial_iou", "spatiotemporal_iou", "mse")
QUANTITIES = (*METRICS, *(f"{name}_takes" for name in METRICS))
"""The model against take 1, then take 1 against take 2: the "physical variance"."""

SUMMARY_COLUMNS = (
    *("model", "data", "original", "verified", "scenes"),
    *("original_low", "original_high", "verified_low", "verified_high"),
)
SCENE_COLUMNS = (
    *("model", "scene", "scenario", "view", "category", "verified"),
    *QUANTITIES,
    *("identical_takes", "no_motion", "video", "real_video"),
)
STILL_FRAME = "still frame"
"""The model that holds each scene's first picture for five seconds."""

EPSILON = 1e-8
# The Original leaderboard's code rounds the averaged physical variance, and not all of it alike.
VARIANCE_DECIMALS = (5, 4, 4, 4)


def verified_terms(quantities: Floats) -> Floats:
    """[scenes, 4]: each metric relative to the takes', clipped to [0, 1]."""
    ratios = quantities[:, :4] / (quantities[:, 4:] + EPSILON)
    with np.errstate(divide="ignore"):
        ratios[:, 3] = 1 / ratios[:, 3]
    return np.clip(ratios, 0, 1)


def verified_by_scene(quantities: Floats) -> Floats:
    """[scenes]"""
    return np.asarray(100 * verified_terms(quantities).mean(1))


def verified(quantities: Floats) -> float:
    return float(verified_by_scene(quantities).mean())


def original(quantities: Floats) -> float:
    """The leaderboard's figure, to two decimals. NaN if neither model nor takes ever overlap."""
    return round(float(original_of_means(quantities.mean(0))), 2)


def original_of_means(means: Floats) -> Floats:
    """[...], from quantities that were averaged over scenes [..., 8], as in each resample."""
    rounded = means.copy()
    for column, decimals in enumerate(VARIANCE_DECIMALS, start=4):
        rounded[..., column] = means[..., column].round(decimals)
    return 100 * np.clip(_combined(*_against_takes(rounded)), 0, 1)


def official_metrics(quantities: Floats) -> dict[str, float]:
    """The official program's JSON: fractions, except `final_score_origround`."""
    means = quantities.mean(0)
    ratios, difference = _against_takes(means)
    raw = _combined(ratios, difference)
    stable = _combined(ratios.clip(0, 1), difference.clip(0, 1))
    names = ("spatial", "weighted_spatial", "spatiotemporal", "mse")
    variances = ("spatial", "weighted_spatial", "spatiotemporal_iou", "mse")
    terms = verified_terms(quantities).mean(0)
    figures = {
        **dict(zip((f"score_{name}" for name in names), (*ratios, difference), strict=True)),
        "final_score_raw": raw,
        "final_score_stable": stable.clip(0, 1),
        "final_score_orig": raw.clip(0, 1),
        **dict(zip((f"variance_{name}" for name in variances), means[4:], strict=True)),
        "final_score_view": terms.mean(),
        **dict(zip((f"score_{name}_view" for name in names), terms, strict=True)),
        "final_score_origround": original(quantities),
    }
    return {name: float(figure) for name, figure in figures.items()}


def _against_takes(means: Floats) -> tuple[Floats, Floats]:
    """The three IoU ratios [..., 3] and the MSE difference [...]."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return means[..., :3] / means[..., 4:7], means[..., 3] - means[..., 7]


def _combined(ratios: Floats, difference: Floats) -> Floats:
    return np.asarray(ratios.mean(-1) - difference)
