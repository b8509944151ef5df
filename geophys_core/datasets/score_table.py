"""Tables of each scenario's candidates: their scores, or the one that was picked."""

import difflib
import re
from collections.abc import Collection

from geophys_core.datasets.sheets import NUMBER, Row, Sheet, read_sheet
from geophys_core.errors import GeoPhysError, first_few

SCENARIO = ("scenario_id", "scenario")
PICK = ("chosen_candidate", "cand_idx")
CANDIDATE = ("candidate", "candidate_id", "cand", "cand_idx")
CANDIDATE_NAME = re.compile(
    r"(?:.*/)?(?:cand(?:idate)?[_ ]?)?(\d{1,6})(?:\.mp4)?", re.ASCII | re.IGNORECASE
)

Scores = dict[str, list[float]]
"""By scenario, its candidates' scores in order. An empty cell is NaN."""


def read_score_table(path: str) -> Scores:
    """From a row per scenario with a column per candidate, or from a row per candidate."""
    return scores_in(read_sheet(path, SCENARIO))


def scores_in(sheet: Sheet) -> Scores:
    if sheet.find(*CANDIDATE) is not None:
        return _from_row_per_candidate(sheet)
    return dict(zip(_each_once(sheet), sheet.numbers(_candidate_columns(sheet)), strict=True))


def picks_in(sheet: Sheet) -> dict[str, int]:
    """By scenario, the number of its chosen candidate."""
    column, video = sheet.column(*PICK), sheet.find("chosen_video")
    picks = {}
    for scenario, row in _each_once(sheet).items():
        picks[scenario] = _candidate(sheet, row, column)
        # `select` gives a place among the files present, which a gap parts from their numbers.
        name = "" if video is None else row.cell(video)
        if name.startswith("candidate_") and candidate_number(name) not in (None, picks[scenario]):
            raise sheet.fault(
                row,
                f"{scenario} has candidate {picks[scenario]} but the video {name}; were some of"
                " its candidates absent?",
            )
    return picks


def candidate_number(name: str) -> int | None:
    """3 for `3`, `cand_003` or `candidate_003.mp4`."""
    match = CANDIDATE_NAME.fullmatch(name)
    return int(match[1]) if match else None


def check_scenarios(given: Collection[str], known: Collection[str], where: str) -> None:
    """Refuse an unknown scenario, and the lack of a known one."""
    missing = [name for name in known if name not in given]
    if unknown := [name for name in given if name not in known]:
        close = difflib.get_close_matches(unknown[0], missing, n=1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise GeoPhysError(f"{where} has {_some('unknown scenario', unknown)}{hint}")
    if missing:
        raise GeoPhysError(f"{where} is missing {_some('scenario', missing)}")


def _some(what: str, names: list[str]) -> str:
    return f"{len(names)} {what}{'s' * (len(names) > 1)}: {first_few(names)}"


def _scenario(sheet: Sheet, row: Row) -> str:
    if name := row.cell(sheet.column(*SCENARIO)):
        return name
    raise sheet.fault(row, "its scenario_id is empty")


def _each_once(sheet: Sheet) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row in sheet.rows:
        if (scenario := _scenario(sheet, row)) in rows:
            raise sheet.fault(row, f"{scenario} is there twice, also in line {rows[scenario].line}")
        rows[scenario] = row
    return rows


def _candidate(sheet: Sheet, row: Row, column: int) -> int:
    text = row.cell(column).lower()
    number = candidate_number(text)
    if NUMBER.fullmatch(text) and (value := float(text.replace(",", "."))) >= 0:
        number = int(value) if value.is_integer() else None
    if number is None:
        found = f"{row.cell(column)!r} for a" if row.cell(column) else "no"
        raise sheet.fault(row, f"{_scenario(sheet, row)} has {found} candidate number")
    return number


def _candidate_columns(sheet: Sheet) -> list[int]:
    """In the order of their numbers or, where no heading has one, as they stand."""
    numbered = sorted(
        (number, place)
        for place, heading in enumerate(sheet.headings)
        if (number := candidate_number(heading)) is not None
    )
    for expected, (number, _) in enumerate(numbered):
        if number < expected:
            raise GeoPhysError(f"{sheet.path} has the column cand_{number:03d} twice")
        if number > expected:
            raise GeoPhysError(
                f"{sheet.path} lacks the column cand_{expected:03d}; candidates count from 0"
            )
    if numbered:
        return [place for _, place in numbered]
    after = range(sheet.column(*SCENARIO) + 1, len(sheet.headings))
    others = [place for place in after if sheet.headings[place]]
    if len(others) < 2 or sheet.find(*PICK, "score") is not None:
        raise GeoPhysError(
            f"{sheet.path} needs the columns scenario_id,cand_000,cand_001,... or"
            " scenario_id,candidate,score"
        )
    endings = {place: re.search(r"\d+$", sheet.headings[place]) for place in others}
    numbers = {place: int(ending[0]) for place, ending in endings.items() if ending}
    return sorted(numbers, key=numbers.__getitem__) if len(numbers) > 1 else others


def _from_row_per_candidate(sheet: Sheet) -> Scores:
    column = sheet.column(*CANDIDATE)
    found: dict[str, dict[int, float]] = {}
    for row, score in zip(sheet.rows, sheet.numbers([sheet.column("score")]), strict=True):
        scenario, number = _scenario(sheet, row), _candidate(sheet, row, column)
        if number in found.setdefault(scenario, {}):
            raise sheet.fault(row, f"candidate {number} of {scenario} is there twice")
        if not score:
            raise sheet.fault(row, "it ends before its score")
        found[scenario][number] = score[0]
    for scenario, scores in found.items():
        if absent := set(range(len(scores))) - scores.keys():
            raise GeoPhysError(
                f"{sheet.path} lacks candidate {min(absent)} of {scenario}; candidates count from 0"
            )
    return {name: [scores[at] for at in range(len(scores))] for name, scores in found.items()}
