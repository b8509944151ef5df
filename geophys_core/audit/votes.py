"""People's votes: from any table of them, or from the files that a study's page saves."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from geophys_core.audit.key import CODE, KEY_NAME, Clip
from geophys_core.audit.metrics import SCENE, names_in, values_in
from geophys_core.audit.names import Names, below_folder, key
from geophys_core.datasets.sheets import Row, Sheet, read_sheet
from geophys_core.reports.tables import as_typed

Side = Literal["a", "b", "tie"]

COLUMNS = ("scene", "model_a", "model_b", "winner", "rater", "question", "seconds")
SIDES: dict[str, Side] = {
    **dict.fromkeys(("a", "model_a", "model a", "left"), "a"),
    **dict.fromkeys(("b", "model_b", "model b", "right"), "b"),
}
TIES = ("tie", "tie (bothbad)", "draw", "equal", "same", "both", "neither", "cannot tell")


class Vote(NamedTuple):
    scene: str
    model_a: str
    model_b: str
    side: Side
    rater: str
    question: str
    seconds: float = math.nan

    @property
    def row(self) -> tuple[object, ...]:
        winner = {"a": self.model_a, "b": self.model_b, "tie": "tie"}[self.side]
        return *self[:3], winner, *self[4:]


def read_votes(
    paths: Sequence[str], clips: Sequence[Clip], models: Names, scenes: Names
) -> tuple[list[Vote], list[str]]:
    """The votes, with names as the metrics spell them, and remarks. `clips` are from the keys."""
    codes = {clip.code: clip for clip in clips}
    latest = {(clip.scene, clip.model): clip.content for clip in clips}
    counts: Counter[str] = Counter()
    tables: list[list[Vote]] = []
    saved: dict[tuple[str, str, str], tuple[float, Vote]] = {}
    for path in paths:
        sheet = read_sheet(path, ["winner"])
        votes = dict(_votes_in(sheet, counts))
        if not any(CODE.fullmatch(key(vote.model_a)) for vote in votes.values()):
            tables.append(list(votes.values()))
            continue
        turns = values_in(sheet, "turn") if sheet.find("turn") is not None else None
        sittings = _optional(sheet, "sitting")
        for place, vote in votes.items():
            a, b = (_decoded(sheet, sheet.rows[place], code, codes) for code in vote[1:3])
            if a.scene != b.scene:
                raise sheet.fault(sheet.rows[place], "its two clips are of different scenes")
            # A rater who saves twice sends the early votes twice, and may have changed some.
            # The sitting says who it was even after a spreadsheet has turned 007 into 7.
            asked = (sittings[place] or f"{vote.rater} {vote.question}", a.code, b.code)
            turn = turns[place] if turns else 0
            if asked in saved:
                counts["Votes that were saved more than once count once, with the last answer"] += 1
            elif any(latest[each.scene, each.model] != each.content for each in (a, b)):
                counts["Votes on videos that were replaced afterwards count for their models"] += 1
            if asked not in saved or turn >= saved[asked][0]:
                saved[asked] = turn, vote._replace(scene=a.scene, model_a=a.model, model_b=b.model)
    tables.append([vote for _, vote in saved.values()])
    joined = [_joined(votes, models, scenes) for votes in tables]
    seen = Counter(vote[:6] for votes in joined for vote in set(votes) if vote.rater)
    counts["Votes that stand in more than one file count each time"] = seen.total() - len(seen)
    votes_read = [vote for votes in joined for vote in votes]
    between_two = [vote for vote in votes_read if vote.model_a != vote.model_b]
    counts["Votes of a model against itself are left out"] = len(votes_read) - len(between_two)
    return between_two, [f"{kind}: {count}." for kind, count in (+counts).items()]


def _optional(sheet: Sheet, heading: str) -> list[str]:
    column = sheet.find(heading)
    return ["" if column is None else as_typed(row.cell(column)) for row in sheet.rows]


def _votes_in(sheet: Sheet, counts: Counter[str]) -> Iterator[tuple[int, Vote]]:
    """Each with the place of its row."""
    matchups = list(
        zip(*(names_in(sheet, *each) for each in (SCENE, ["model_a"], ["model_b"])), strict=True)
    )
    winners = _optional(sheet, "winner")
    by_name = [_side_named(each, *pair[1:]) for each, pair in zip(winners, matchups, strict=True)]
    by_word = [SIDES.get(each.casefold()) for each in winners]
    # Where models are called A and B, one reading has to hold for the whole table.
    words_first = by_word.count(None) < by_name.count(None)
    readings = zip(*((by_word, by_name) if words_first else (by_name, by_word)), strict=True)
    raters, questions = _optional(sheet, "rater"), _optional(sheet, "question")
    timed = sheet.find("sitting") is not None and sheet.find("seconds") is not None
    seconds = values_in(sheet, "seconds") if timed else [math.nan] * len(winners)
    for place, (first, second) in enumerate(readings):
        winner, (scene, a, b) = winners[place], matchups[place]
        side: Side | None = first or second or ("tie" if winner.casefold() in TIES else None)
        if not winner:
            counts["Rows with no winner are left out"] += 1
        elif side is None:
            raise sheet.fault(
                sheet.rows[place],
                f"the winner {winner!r} is neither {a} nor {b}; write one of those, or a, b or tie",
            )
        else:
            yield place, Vote(scene, a, b, side, raters[place], questions[place], seconds[place])


def _side_named(winner: str, a: str, b: str) -> Side | None:
    sides: dict[str, Side] = {key(a): "a", key(b): "b"}
    return sides.get(key(winner))


def _decoded(sheet: Sheet, row: Row, code: str, codes: Mapping[str, Clip]) -> Clip:
    if key(code) not in codes:
        fault = "is in no key that was given or found" if codes else "is a study's code for a clip"
        raise sheet.fault(
            row,
            f"{code} {fault}; give --key the {KEY_NAME} that `geophys study` wrote for this page",
        )
    return codes[key(code)]


def _joined(votes: Sequence[Vote], models: Names, scenes: Names) -> list[Vote]:
    known = models.join([model for vote in votes for model in vote[1:3]])
    names = [below_folder(vote.scene, vote[1:3]) for vote in votes]
    known_scenes = scenes.join(names)
    return [
        Vote(known_scenes[name], known[vote.model_a], known[vote.model_b], *vote[3:])
        for vote, name in zip(votes, names, strict=True)
    ]


def by_question(votes: Sequence[Vote]) -> dict[str, list[Vote]]:
    """Case and spacing do not make a new question."""
    spelled: dict[str, str] = {}
    questions: dict[str, list[Vote]] = {}
    for vote in votes:
        question = spelled.setdefault(" ".join(vote.question.casefold().split()), vote.question)
        questions.setdefault(question, []).append(vote)
    return questions
