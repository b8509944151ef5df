"""Does `geophys audit` recover what was planted in simulated votes? No person cast any of them."""

import tempfile
from pathlib import Path

import numpy as np

import geophys
from geophys_core.reports.tables import Table, write_csv
from geophys_core.reports.terminal import render

STRENGTHS = {f"model {number}": strength for number, strength in enumerate(np.linspace(1, -1, 6))}
GAPS = (5, 10, 20)
AGREEMENT_BY_GAP = (52, 58, 70, 85)
BY_GAP, BY_STRENGTH = "Simulated votes that follow the metric", "Simulated votes by strength"
SCENES, MATCHUPS, RATERS, TIED = 198, 10, 2, 0.1
REPEATS = 100


def simulate(folder: Path, seed: int) -> float:
    """Write simulated_metric.csv and simulated_votes.csv. Returns the overall agreement planted.

    A matchup's raters all vote alike, so intervals that took votes as independent would be narrow.
    """
    random = np.random.default_rng(seed)
    models, strengths = list(STRENGTHS), np.array(list(STRENGTHS.values()))
    values = 40 + 10 * strengths + random.normal(0, 12, (SCENES, len(models)))
    rows = [(f"scene {at}", models[of], value) for (at, of), value in np.ndenumerate(values)]
    write_csv(folder / "simulated_metric.csv", Table(("scene", "model", "value"), rows))
    votes, chances = [], []
    for scene in np.repeat(range(SCENES), MATCHUPS):
        a, b = random.choice(len(models), 2, replace=False)
        gap = values[scene, a] - values[scene, b]
        chances.append(AGREEMENT_BY_GAP[np.digitize(abs(gap), GAPS)])
        follows = a if (gap > 0) == (100 * random.random() < chances[-1]) else b
        stronger = a if random.logistic() < strengths[a] - strengths[b] else b
        winners = {BY_GAP: "tie" if random.random() < TIED else models[follows]}
        votes += [
            (f"scene {scene}", models[a], models[b], winner, f"simulated {rater}", question)
            for question, winner in (winners | {BY_STRENGTH: models[stronger]}).items()
            for rater in range(RATERS)
        ]
    columns = ("scene", "model_a", "model_b", "winner", "rater", "question")
    write_csv(folder / "simulated_votes.csv", Table(columns, votes))
    return float(np.mean(chances))


def main() -> None:
    figures: dict[str, list[tuple[float, ...]]] = {}
    in_order = 0
    for seed in range(REPEATS):
        with tempfile.TemporaryDirectory() as scratch:
            overall = simulate(Path(scratch), seed)
            found = geophys.audit(
                higher_is_better=Path(scratch, "simulated_metric.csv"),
                votes=Path(scratch, "simulated_votes.csv"),
                gaps=GAPS,
            )
        agreement = found["agreement"].query("question == @BY_GAP and metric != 'other raters'")
        for row, planted in zip(agreement.itertuples(), (overall, *AGREEMENT_BY_GAP), strict=True):
            figures.setdefault(row.over, []).append((planted, row.agreement, row.low, row.high))
        ranking = found["ranking"].query("question == @BY_STRENGTH")
        in_order += list(ranking.model) == list(STRENGTHS)
        for row in ranking.itertuples():
            estimate = (STRENGTHS[row.model], row.strength, row.low, row.high)
            figures.setdefault(row.model, []).append(estimate)
    rows = []
    for name, estimates in figures.items():
        planted, value, low, high = np.array(estimates).T
        covered = int(((low <= planted) & (planted <= high)).sum())
        rows.append((name, planted.mean(), value.mean(), f"{covered} of {REPEATS}"))
    table = Table(("simulated", "planted", "recovered, mean", "intervals that hold it"), rows)
    print(render([table, f"The planted order was recovered {in_order} of {REPEATS} times."]))


if __name__ == "__main__":
    main()
