"""How often the lag search of `align` errs on noise, and how often it recovers a planted lag."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from benchmarks.timing import print_table
from geophys_core.decisions.lags import Course, search_lags

# A clip of 32 frames at 16 fps, searched for half a second each way.
STEPS, MOST_LAG = 31, 8
LAGS = list(range(-MOST_LAG, MOST_LAG + 1))
SEEDS = 500
RUN_IN = 200


def filtered(random, count, *feedback):
    return lfilter([1], [1, *feedback], random.normal(size=RUN_IN + count))[RUN_IN:]


NOISES = {
    "white": lambda random, count: random.normal(size=count),
    "AR(1), 0.9": lambda random, count: filtered(random, count, -0.9),
    "random walk": lambda random, count: filtered(random, count, -1),
    "smoothed": lambda random, count: gaussian_filter1d(random.normal(size=count), 2),
    "rhythm": lambda random, count: filtered(random, count, -1.2, 0.85),
    "spikes (Student's t, 3)": lambda random, count: random.standard_t(3, count),
}
SHAPES = {
    "burst": lambda times: np.exp(-times.clip(0) / 2) * (times >= 0),
    "step": lambda times: 1.0 * (times >= 0),
}


def trial(seed, shape, noise, strength):
    """The planted lag and the search. `strength` is the signal's deviation over the noise's."""
    random = np.random.default_rng(seed)
    start = -(STEPS // 2) - MOST_LAG
    times = np.arange(start, start + STEPS + 2 * MOST_LAG)
    whole = SHAPES[shape](times) + 0.05 * random.normal(size=len(times))
    model = Course(start, whole).between(start + MOST_LAG, start + MOST_LAG + STEPS)
    lag = int(random.integers(-4, 5))
    background = NOISES[noise](random, len(times))
    planted = whole[(np.arange(len(times)) - lag).clip(0, len(times) - 1)]
    trace = strength * planted / planted.std() + background / background.std()
    return lag, search_lags(model, Course(start, trace), LAGS, seed=seed)


def percent(hits):
    return f"{100 * np.mean(hits):.1f}"


def main() -> None:
    print(f"Percent of {SEEDS} seeds in which noise alone matches at p <= 0.05\n")
    rows = [
        [noise]
        + [percent([trial(seed, at, noise, 0)[1].found for seed in range(SEEDS)]) for at in SHAPES]
        for noise in NOISES
    ]
    print_table(["Noise", *SHAPES], rows)

    print("\nPercent in which a lag planted in AR(1) noise is the peak / is also significant\n")
    rows = []
    for strength in (1, 2, 4):
        rows.append([strength])
        for shape in SHAPES:
            trials = [trial(seed, shape, "AR(1), 0.9", strength) for seed in range(SEEDS)]
            exact = np.array([LAGS[search.peak] == lag for lag, search in trials])
            found = np.array([search.found for _, search in trials])
            rows[-1].append(f"{percent(exact)} / {percent(exact & found)}")
    print_table(["Signal / noise", *SHAPES], rows)


if __name__ == "__main__":
    main()
