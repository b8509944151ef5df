"""The report of 100,000 videos: its size, and the time to write and to open it.

The tables are synthetic, but for the best and worst rows: those are example clips with real stores.
"""

import csv
import json
import shutil
import statistics
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.timing import print_table, scratch_folder, seconds_of, time_process
from geophys_core.reports.tables import Table, write_csv
from geophys_core.workflow.stages import VIDEO_COLUMNS

EXAMPLES = Path(__file__).parents[1] / "examples" / "clips" / "models"
GEOPHYS = (sys.executable, "-m", "geophys")
MODELS, REPEATS = 10, 3


def prepare(folder: Path, videos: int) -> None:
    """small/ is a real score of eight clips, and large/ the same among synthetic rows."""
    models = sorted(EXAMPLES.iterdir())
    options = ["--backbone", "vonenet", "--stores", "stores", "--out", "small/scores.csv"]
    time_process([*GEOPHYS, "score", "--videos", *models, *options], cwd=folder)
    with (folder / "small/scores.csv").open(newline="") as file:
        columns, *real = csv.reader(file)
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = ["".join(random.choice(letters, random.integers(3, 9))) for _ in range(5000)]
    # Generators name files by their prompts: here, about 100 characters.
    prompts = [
        " ".join(words[at] for at in each)
        for each in random.integers(0, 5000, (videos // MODELS, 15))
    ]
    middle = statistics.median(float(row[2]) for row in real)
    rows = list(real)
    for row in range(videos - len(real)):
        model, prompt = divmod(row, videos // MODELS)
        figures = [middle + random.uniform(-1e-3, 1e-3), *random.uniform(0, 2, 5).tolist()]
        rows.append([f"outputs/model_{model}", f"{prompts[prompt]}.mp4", *figures, "ok"])
    write_csv(folder / "large/scores.csv", Table(columns, rows))
    sampled = [(f"{row[0]}/{row[1]}", "ok", "", 121, 60, 24.0, 0.083333) for row in rows]
    write_csv(folder / "large/videos.csv", Table(VIDEO_COLUMNS, sampled))
    record = json.loads((folder / "small/scores.csv.run.json").read_text())
    record["counts"] |= {"videos": videos, "ok": videos}
    (folder / "large/run.json").write_text(json.dumps(record))


def in_browser(path: Path) -> list[float]:
    """Seconds until the table of scores shows, to sort it by name, and to filter it."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-quic"])
        page = browser.new_context(offline=True).new_page()
        grid = page.locator("[data-name=scores]")
        seconds = [
            seconds_of(lambda: (page.goto(path.as_uri()), grid.locator("td").first.wait_for())),
            seconds_of(grid.locator("th", has_text="video").click),
        ]
        box = grid.get_by_label("Filter rows")
        return [*seconds, *([seconds_of(lambda: box.fill("glitchy"))] if box.count() else [])]


def measure(folder: Path, videos: int) -> None:
    rows = []
    for name, count in (("small", 8), ("large", videos)):
        runs = [time_process([*GEOPHYS, "report", name], cwd=folder) for _ in range(REPEATS)]
        page = folder / name / "report.html"
        browsing = [f"{each:.2f} s" for each in np.median([in_browser(page) for _ in runs], 0)]
        written = f"{statistics.median(run.seconds for run in runs):.2f} s"
        sizes = f"{runs[-1].megabytes:.0f} MB", f"{page.stat().st_size / 1e6:.1f} MB"
        rows.append([f"{count:,}", written, *sizes, *browsing, "-"][:7])
    print_table(
        ("Videos", "Writing", "Peak memory", "Page", "Opening", "Sorting", "Filtering"), rows
    )


def main(videos: int = 100_000) -> None:
    with scratch_folder() as folder:
        prepare(folder, videos)
        measure(folder, videos)
