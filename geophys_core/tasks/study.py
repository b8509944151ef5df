"""A page on which people vote between clips, and the key to its codes."""

import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from geophys_core.audit.design import Matchup, balanced_matchups
from geophys_core.audit.key import CODE, KEY_NAME, MATCHUPS_NAME, Clip, extend_key, is_key
from geophys_core.audit.names import Names, scenes_of, short_names
from geophys_core.datasets.folders import collect_videos
from geophys_core.errors import MOST_NAMED, GeoPhysError
from geophys_core.files import fingerprint
from geophys_core.progress import track
from geophys_core.reports.pages import render_page
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary, size_in_words
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.analysis import Analysis, Findings, run_analysis
from geophys_core.tasks.commands import NoEncoderCommand
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.options import Rate, UserPath, UserPaths
from geophys_core.tasks.output import OutputFolder, refuse_inside
from geophys_core.video.sources import Video

FOR_RATERS = "for_raters"
PAGE = f"{FOR_RATERS}/index.html"
COLUMNS = ("scene", "model_a", "model_b", "clip_a", "clip_b")
BLIND_QUESTION = "Which video is more realistic?"
REAL_QUESTION = "Which video is more like the real recording?"
REAL = ""
"""Stands for the real recording among the models."""
# Any rate shown at this one looks as it does on most screens.
SCREEN_FPS = 60.0
NOTABLE_CUT = 0.9

Files = dict[str, dict[str, str]]
"""scene -> model -> path"""


class _Footage(NamedTuple):
    """The clips that can be shown."""

    files: Files
    videos: dict[str, Video]
    """By path."""
    secret: str
    """Depends on every video's content, so a rater who knows the seed can work nothing out."""

    def code(self, scene: str, model: str) -> str:
        return f"clip-{fingerprint([self.secret, scene, model])}"


class StudyTask(Analysis):
    """Write a page on which people vote between clips."""

    # The key and the clips outlast a run, so the folder's list, whose files go, leaves them out.
    file_names = (MATCHUPS_NAME, PAGE)

    videos: UserPaths = Field(
        description="One folder for each model. Clips of one scene have the same name."
    )
    real: UserPath | None = Field(
        None,
        description="The real recordings, or the Physics-IQ data folder. The page then shows each"
        " scene's recording and asks which clip is more like it.",
    )
    matchups: int = Field(200, ge=1, description="The most pairs of clips to show to each rater.")
    question: str | None = Field(None, description="What to ask, in place of the usual question.")
    seed: int = Field(0, ge=0, description="Chooses the pairs, their order and their sides.")
    size: int = Field(720, ge=16, le=3840, description="The longest side of a clip, in pixels.")
    start: float = Field(
        0, ge=0, allow_inf_nan=False, description="Seconds to skip in each model's clips."
    )
    source_fps: Rate | None = Field(
        None, description="The frame rate of clips that are folders of images."
    )
    whole_clips: bool = Field(
        False,
        description="Do not cut a scene's clips to the shortest, though a length can give a model"
        " away.",
    )

    @model_validator(mode="after")
    def _two_models(self) -> Self:
        if len(self.videos) < 2:
            raise ValueError(
                "a study compares models; give --videos a folder for each, two or more"
            )
        return self

    def input_files(self) -> list[str]:
        return [*(entry.path for entry in collect_videos(self.videos)), *self._real().values()]

    def check_out(self, folder: str) -> None:
        refuse_inside(folder, [*self.videos, self.real])
        if os.path.lexists(key := os.path.join(folder, KEY_NAME)) and not is_key(key):
            raise GeoPhysError(f"{key} is here already and is no study's key; choose another --out")

    def analyse(self, folder: OutputFolder, runtime: Runtime) -> Findings:
        models = short_names([os.path.abspath(os.path.expanduser(each)) for each in self.videos])
        files, remarks = self._files(models)
        models.sort()
        paths = [path for clips in files.values() for path in clips.values()]
        videos = dict(zip(paths, map(self._timed, describe(paths, runtime)), strict=True))
        statuses = {
            path: self._status(videos[path], model)
            for clips in files.values()
            for model, path in clips.items()
        }
        footage, left_out = self._footage(files, videos, statuses)
        scenes = sorted(footage.files)
        present = np.array([[model in footage.files[each] for each in scenes] for model in models])
        for model, count in zip(models, present.sum(1).tolist(), strict=True):
            if not count:
                raise GeoPhysError(
                    f"no clip of {model} can be paired; clips of one scene need the same name in"
                    " each folder. " + " ".join(left_out)
                )
        random = np.random.default_rng([self.seed, int(footage.secret, 16)])
        chosen = balanced_matchups(present, self.matchups, random)
        named = [(scenes[each.scene], models[each.left], models[each.right]) for each in chosen]
        remarks += [*left_out, *self._write(folder, footage, named, runtime)]
        summary = _describe(models, present.sum(1).tolist(), chosen)
        page, key = os.path.join(folder.path, FOR_RATERS), os.path.join(folder.path, KEY_NAME)
        weight = sum(each.stat().st_size for each in Path(page).rglob("*"))
        advice = [
            f"Send only the folder {page} ({size_in_words(weight)}); raters open its index.html.",
            f"Keep {key}: the saved votes name no model, and `geophys audit` reads them with it.",
        ]
        return Findings([*summary, *remarks, *advice], list(statuses.values()), remarks)

    def call(self, out: str | Path) -> dict[str, Any]:
        """What `geophys.study` returns."""
        remarks = run_analysis(self, out).results
        names = {"page": PAGE, "for_raters": FOR_RATERS, "key": KEY_NAME}
        paths = {name: str(Path(out, each).expanduser()) for name, each in names.items()}
        return {**paths, "remarks": remarks}

    def _real(self) -> dict[str, str]:
        """The paths of the real recordings, by name."""
        if self.real is None:
            return {}
        testing = Path(self.real, "split-videos", "testing").expanduser()
        rates = [path.name for path in testing.glob("*FPS") if path.name[:-3].isdecimal()]
        # Other rates are blended from the 30 that were filmed.
        best = max(rates, key=lambda name: (name == "30FPS", int(name[:-3])), default=None)
        entries = collect_videos([str(testing / best) if best else self.real])
        return {
            re.sub(r"_testing-videos_\d+FPS(_.+)_take-1_", r"\1_", entry.name): entry.path
            for entry in entries
            if not re.search(r"_testing-videos_.+_take-2_", entry.name)
        }

    def _files(self, models: Sequence[str]) -> tuple[Files, list[str]]:
        entries = collect_videos(self.videos)
        sources = {REAL: (list(real), list(real.values()))} if (real := self._real()) else {}
        for model, place in zip(models, self.videos, strict=True):
            own = [entry for entry in entries if entry.group == place]
            if not own:
                raise GeoPhysError(f"{place} is one video; give a folder of clips for each model")
            names = scenes_of(model, [entry.name for entry in own])
            sources[model] = names, [entry.path for entry in own]
        scenes = Names(of_scenes=True)
        files: Files = {}
        for model, (names, paths) in sources.items():
            joined = scenes.join(names)
            for name, path in zip(names, paths, strict=True):
                other = files.setdefault(joined[name], {}).setdefault(model, path)
                if other != path:
                    raise GeoPhysError(f"{other} and {path} are the same scene; keep one")
        # Recordings of scenes that no model attempted are no concern of the study.
        return {
            name: clips for name, clips in files.items() if set(clips) != {REAL}
        }, scenes.remarks()

    def _timed(self, video: Video) -> Video:
        if video.fps or video.problem:
            return video
        if self.source_fps is None:
            raise GeoPhysError(f"{video.source} has no frame rate; give it with --source-fps")
        return video._replace(fps=self.source_fps)

    def _start(self, model: str) -> float:
        return 0.0 if model == REAL else self.start

    def _status(self, video: Video, model: str) -> str:
        if video.problem:
            return "unreadable"
        return "ok" if video.frames - self._start(model) * video.fps >= 2 else "too_short"

    def _footage(
        self, files: Files, videos: dict[str, Video], statuses: dict[str, str]
    ) -> tuple[_Footage, list[str]]:
        """With a remark on each kind of thing that is left out."""
        faults = [
            f"{path} ({videos[path].problem or 'too short'})"
            for path, status in statuses.items()
            if status != "ok"
        ]
        usable = {
            scene: {model: path for model, path in clips.items() if statuses[path] == "ok"}
            for scene, clips in sorted(files.items())
        }
        lone = [scene for scene, clips in usable.items() if len(clips.keys() - {REAL}) < 2]
        unfilmed = [scene for scene, clips in usable.items() if self.real and REAL not in clips]
        for scene in {*lone, *unfilmed}:
            del usable[scene]
        content = [
            (scene, model, videos[path].digest, videos[path].fps)
            for scene, clips in usable.items()
            for model, path in sorted(clips.items())
        ]
        secret = fingerprint([content, self.size, self.start, self.whole_clips])
        kinds = {
            "Videos that cannot be shown": faults,
            "Scenes with fewer than two models": lone,
            "Scenes with no real recording": unfilmed,
        }
        remarks = [
            f"{kind} are left out: {len(names)}, such as {', '.join(names[:MOST_NAMED])}."
            for kind, names in kinds.items()
            if names
        ]
        return _Footage(usable, videos, secret), remarks

    def _write(
        self,
        folder: OutputFolder,
        footage: _Footage,
        named: list[tuple[str, str, str]],
        runtime: Runtime,
    ) -> list[str]:
        """From each matchup's scene, left model and right model. Returns remarks."""
        shown = sorted({(scene, model) for scene, *pair in named for model in pair})
        real = {(scene, REAL) for scene, _ in shown if self.real}
        clips = Path(folder.path, FOR_RATERS, "clips")
        names, remarks = self._write_clips(clips, footage, {*shown, *real}, runtime)
        paths = [footage.files[scene][model] for scene, model in shown]
        key = [
            Clip(footage.code(*clip), *clip, path, footage.videos[path].digest)
            for clip, path in zip(shown, paths, strict=True)
        ]
        extend_key(os.path.join(folder.path, KEY_NAME), key)
        question = " ".join((self.question or "").split())
        study: dict[str, object] = {
            "question": question or (REAL_QUESTION if self.real else BLIND_QUESTION),
            "pairs": [
                {
                    "scene": f"scene-{fingerprint([footage.secret, scene])}",
                    "a": footage.code(scene, left),
                    "b": footage.code(scene, right),
                    "real": footage.code(scene, REAL) if self.real else None,
                }
                for scene, left, right in named
            ],
        }
        study["id"] = fingerprint(study)
        page = render_page("study.html", study=study, shows_real=bool(self.real))
        # One time for all, so that the files' ages do not group them by model.
        now = time.time()
        for path in clips.glob("*.mp4"):
            if path.name in names:
                os.utime(path, (now, now))
            elif CODE.fullmatch(path.stem):
                path.unlink()
        rows = [(*each, *(footage.code(each[0], model) for model in each[1:])) for each in named]
        folder.write({PAGE: page.encode(), MATCHUPS_NAME: Table(COLUMNS, rows)})
        return remarks

    def _write_clips(
        self, folder: Path, footage: _Footage, shown: set[tuple[str, str]], runtime: Runtime
    ) -> tuple[set[str], list[str]]:
        """Returns the names of the files, and remarks."""
        from geophys_core.audit.clips import Excerpt, write_copies

        rates = {
            footage.videos[path].fps for each in footage.files.values() for path in each.values()
        }
        fps = min(SCREEN_FPS, *rates) if len(rates) == 1 else SCREEN_FPS
        wanted = {folder / f"{footage.code(*clip)}.mp4" for clip in shown}
        scenes: list[dict[Path, Excerpt]] = []
        cut: Counter[str] = Counter()
        for scene in sorted({scene for scene, _ in shown}):
            videos = {model: footage.videos[path] for model, path in footage.files[scene].items()}
            lengths = {name: v.frames / v.fps - self._start(name) for name, v in videos.items()}
            generated = [length for model, length in lengths.items() if model != REAL]
            limit = max(generated) if self.whole_clips else min(generated)
            excerpts = {}
            for model, length in lengths.items():
                path = folder / f"{footage.code(scene, model)}.mp4"
                excerpts[path] = Excerpt(videos[model], self._start(model), min(length, limit))
                cut[model or "real"] += path in wanted and limit < NOTABLE_CUT * length
            scenes.append(excerpts)
        pool = ThreadPoolExecutor(runtime.workers)
        try:
            done = pool.map(lambda each: write_copies(each, wanted, fps, self.size), scenes)
            list(track(done, "Copying scenes", len(scenes)))
        finally:
            pool.shutdown(cancel_futures=True)
        counts = ", ".join(f"{count} of {model}" for model, count in (+cut).items())
        remark = f"Clips cut by over a tenth to match their scene's shortest: {counts}."
        return {path.name for path in wanted}, [remark] * bool(counts)


def _describe(models: Sequence[str], scenes: Sequence[int], chosen: Sequence[Matchup]) -> Summary:
    left, right = Counter(each.left for each in chosen), Counter(each.right for each in chosen)
    rows = [
        (model, scenes[number], left[number] + right[number], left[number])
        for number, model in enumerate(models)
    ]
    return [
        Table(("model", "scenes", "matchups", "on the left"), rows),
        f"Each rater is shown {len(chosen)} matchups, from"
        f" {len({each.scene for each in chosen})} scenes.",
    ]


class Study(NoEncoderCommand, StudyTask):
    pass
