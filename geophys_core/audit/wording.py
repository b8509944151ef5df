"""An audit in words, for a terminal."""

import math
from collections import Counter
from collections.abc import Iterator

from geophys_core.audit.agreement import DISAGREEMENT_COLUMNS
from geophys_core.audit.examination import Examination, Question
from geophys_core.audit.leaderboard import ALL, UNFLAGGED, Board
from geophys_core.audit.metrics import Metric
from geophys_core.decisions.bootstrap import FEWEST_CLUSTERS, Estimate
from geophys_core.errors import MOST_NAMED, first_few
from geophys_core.reports.figures import in_words
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary

INTERVALS = (
    f"Given {FEWEST_CLUSTERS} or more scenes, brackets hold 95% intervals from resampling them;"
    " the views of one Physics-IQ event count as one."
)


def describe(found: Examination) -> Summary:
    summary: Summary = []
    unflagged = {board.name: board for board in found.boards if board.over == UNFLAGGED}
    for board in (each for each in found.boards if each.over == ALL):
        summary += [*_describe_board(board, unflagged.get(board.name)), ""]
    for question in found.questions:
        summary += [*_describe_question(question), ""]
    return [*summary, INTERVALS]


def _figure(estimate: Estimate) -> str:
    """Users' metrics come on any scale."""
    if abs(estimate.value) >= 1 or math.isnan(estimate.value):
        return in_words(estimate)
    value, low, high = (f"{number:.3g}" for number in estimate)
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def _describe_board(board: Board, unflagged: Board | None) -> Summary:
    columns = ["rank", "model", "score", "scenes"]
    rows: list[list[object]] = [
        [board.rank(each), each.model, _figure(Estimate.of(each.draws)), each.scenes]
        for each in board.standings
    ]
    compared = [each for each in board.standings if board.below_still(each) is not None]
    if compared:
        columns.append(f"minus {board.still}")
        for row, each in zip(rows, board.standings, strict=True):
            row.append(_figure(each.minus_still))
    if unflagged:
        columns += [UNFLAGGED, "rank then"]
        others = {each.model: each for each in unflagged.standings}
        for row, each in zip(rows, board.standings, strict=True):
            other = others[each.model]
            row += [_figure(Estimate.of(other.draws)), unflagged.rank(other)]
    heading = f"{board.name} ({'higher' if board.metric.higher_is_better else 'lower'} is better)"
    summary: Summary = [heading, Table(columns, rows)]
    if compared:
        below = [each.model for each in compared if board.below_still(each)]
        names = f": {', '.join(below)}" * bool(below)
        summary.append(f"A still frame beats {len(below)} of {len(compared)} models{names}.")
    return summary


def remarks(found: Examination) -> list[str]:
    """All that was left out, or that limits a comparison."""
    lines = []
    for metric in found.metrics:
        lines += [f"{metric.name}: {line}." for line in _on_metric(metric, found)]
    for question in found.questions:
        lead = f"{question.text} " * (len(found.questions) > 1)
        if len(question.rankings) > 1:
            groups = "; ".join(", ".join(each.models) for each in question.rankings)
            lines.append(f"{lead}No vote links these groups, so each is ranked apart: {groups}.")
        unbounded = [
            f"{model} ({note})"
            for each in question.rankings
            for model, note in zip(each.models, each.notes, strict=True)
            if note
        ]
        if unbounded:
            lines.append(
                f"{lead}The votes set no limit to the strength of {', '.join(unbounded)}: read the"
                " order, and not the size."
            )
    return lines


def _on_metric(metric: Metric, found: Examination) -> Iterator[str]:
    board = next(each for each in found.boards if each.metric.name == metric.name)
    for each in board.standings:
        if each.model == found.still and not each.scenes:
            yield f"no score for a still frame; {metric.without_still}"
        elif each.note:
            yield f"{each.model} has videos with {each.note}"
    scored = {each.scene for each in metric.readings if not math.isnan(each.value)}
    if short := [each.model for each in board.standings if 0 < each.scenes < len(scored)]:
        yield f"not every model is averaged over all {len(scored)} scenes ({first_few(short)})"
    if metric.flags:
        identical, motionless = map(sum, zip(*metric.flags.values(), strict=True))
        yield (
            f"{len(metric.flagged)} of {len(metric.flags)} scenes are flagged, {identical} for"
            f" identical takes and {motionless} for no motion"
        )
    first = found.metrics[0]
    for part, kind in enumerate(("models", "scenes")):
        ours, theirs = ({each[part] for each in one.readings} for one in (metric, first))
        if extra := sorted(map(str, ours - theirs - {found.still})):
            yield f"{len(extra)} of its {kind} are not in {first.name} ({first_few(extra)})"
    left_out = [each for each in found.unmatched if each.metric == metric.name]
    counts: Counter[str] = Counter()
    for row in left_out:
        counts[row.reason] += row.votes
    total = sum(len(question.votes) for question in found.questions)
    for reason, count in counts.items():
        names = first_few([row.name for row in left_out if row.reason == reason])
        yield f"{count} of {total} votes are left out for {reason}: {names} (see unmatched.csv)"


def _describe_question(question: Question) -> Summary:
    votes = question.votes
    counts = {
        "Votes": len(votes),
        "ties": sum(vote.side == "tie" for vote in votes),
        "scenes": len({vote.scene for vote in votes}),
        "named raters": len({vote.rater for vote in votes} - {""}),
    }
    heading = f"{question.text}\n{'; '.join(f'{name}: {n}' for name, n in counts.items())}".strip()
    agreements = [
        (each.metric, each.over, each.votes, in_words(each.percent)) for each in question.agreements
    ]
    ranks = [
        (each.rank, each.model, in_words(each.strength), *each.tally)
        for ranked in question.rankings
        for each in ranked.placings()
    ]
    summary: Summary = [
        *(heading, Table(("metric", "over", "votes", "agreement, %"), agreements), ""),
        Table(("rank", "model", "Bradley-Terry strength", "wins", "losses", "ties"), ranks),
    ]
    correlations = [
        (each.metric, each.over, each.models, in_words(each.spearman))
        for each in question.correlations
        if not math.isnan(each.spearman.value)
    ]
    if correlations:
        summary += ["", Table(("metric", "over", "models", "rank correlation"), correlations)]
    shown: Counter[object] = Counter()
    worst = []
    for row in question.disagreements:
        shown[row[0]] += 1
        if shown[row[0]] <= MOST_NAMED:
            worst.append((*row[:4], f"{row[4]} to {row[5]}", f"{row[-1]:.3g}"))
    if worst:
        columns = [name.replace("_", " ") for name in DISAGREEMENT_COLUMNS[1:5]]
        summary += ["", Table((*columns, "votes", "score gap"), worst)]
    return summary
