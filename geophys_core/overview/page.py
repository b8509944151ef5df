"""Results to sections, and sections to the page."""

import base64
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from geophys_core import __version__
from geophys_core.overview.analyses import calibration_blocks, folder_blocks, study_blocks
from geophys_core.overview.blocks import Block, Folded, Heading, Notice, Section
from geophys_core.overview.choices import NEEDED_OF_PAIRS, NEEDED_OF_PICKS, pair_blocks, pick_blocks
from geophys_core.overview.clips import Room
from geophys_core.overview.grids import grid_of_columns
from geophys_core.overview.leaderboards import audit_blocks, physics_iq_blocks, reproduction_blocks
from geophys_core.overview.results import (
    Columns,
    DamagedResultError,
    Result,
    or_notice,
    read_columns,
    rows_where,
)
from geophys_core.overview.scores import NEEDED, score_blocks
from geophys_core.overview.settings import settings_block
from geophys_core.overview.sources import Sources
from geophys_core.reports.pages import render_page
from geophys_core.stores.cache import Cache

JUDGEMENTS = {
    "score": (NEEDED, score_blocks),
    "pairs": (NEEDED_OF_PAIRS, pair_blocks),
    "select": (NEEDED_OF_PICKS, pick_blocks),
}
ANALYSES = {
    "physics-iq": physics_iq_blocks,
    "audit": audit_blocks,
    "calibrate": calibration_blocks,
    "study": study_blocks,
}
REASONS, TIMING = ("video", "status", "detail"), ("frames", "fps", "frames_used", "step_seconds")
KINDS = {
    "score": "Scores",
    "pairs": "Verdicts on pairs",
    "select": "Best-of-N picks",
    "detect": "Pair accuracy on benchmarks",
    "verify": "Best-of-16 on Physics-IQ",
    "physics-iq": "Physics-IQ",
    "audit": "Audit of metrics",
    "calibrate": "Calibration",
    "explain": "When and where physics breaks",
}


def report_page(title: str, results: Sequence[Result], usual_cache: Cache) -> str:
    room = Room()
    return render_page(
        "report.html",
        title=title,
        sections=[_section(result, usual_cache, room) for result in results],
        version=__version__,
        written=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        in_base64=lambda content: base64.b64encode(content).decode(),
        kind_of=lambda block: type(block).__name__,
    )


def _section(result: Result, usual_cache: Cache, room: Room) -> Section:
    blocks: list[Block] = []
    if not result.record:
        blocks.append(Notice("The run record is missing or damaged: no clips and no settings."))
    blocks += or_notice(result.name, lambda: _findings(result, usual_cache, room))
    if result.record:
        blocks.append(settings_block(result.record))
    return Section(result.name, KINDS.get(result.task, result.task.capitalize()), blocks)


def _findings(result: Result, usual_cache: Cache, room: Room) -> list[Block]:
    if result.task in ANALYSES or not result.table:
        return ANALYSES.get(result.task, folder_blocks)(result, room)
    if result.task in JUDGEMENTS:
        needed, blocks_of = JUDGEMENTS[result.task]
        sources = Sources(result, result.record, usual_cache) if result.record else None
        blocks = blocks_of(read_columns(result.table, needed), sources, room)
    elif result.task in ("detect", "verify"):
        blocks = reproduction_blocks(read_columns(result.table))
    else:
        blocks = [grid_of_columns(result.table.stem, read_columns(result.table))]
    return [*blocks, *(_videos(result) if result.owns_folder else [])]


def _videos(result: Result) -> list[Block]:
    """A workflow's `videos.csv`."""
    try:
        videos = read_columns(result.folder / "videos.csv", (*REASONS, *TIMING))
    except DamagedResultError as error:
        return [Notice(str(error))] if result.record else []
    blocks: list[Block] = []
    if any(not_ok := [status != "ok" for status in videos["status"]]):
        reasons = {name: videos[name] for name in REASONS}
        blocks += [
            Heading("Videos that were set aside"),
            grid_of_columns("set aside", rows_where(reasons, not_ok)),
        ]
    timings = Counter(zip(*(videos[name] for name in TIMING), strict=True)).most_common()
    if rows := [(str(count), *timing) for timing, count in timings if any(timing)]:
        columns: Columns = dict(zip(("videos", *TIMING), zip(*rows, strict=True), strict=True))
        blocks.append(Folded("Frames, rates and time steps", [grid_of_columns("timing", columns)]))
    return blocks
