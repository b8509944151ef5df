"""Finding the videos in users' folders and lists."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from geophys_core.errors import GeoPhysError
from geophys_core.files import is_litter, natural_order, read_user_text
from geophys_core.video.images import numbered_runs
from geophys_core.video.signatures import is_animated_webp

log = logging.getLogger("geophys")

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".mpg", ".mpeg"),
    *(".ts", ".mts", ".m2ts", ".flv", ".ogv", ".wmv", ".3gp", ".y4m"),
)
PREVIEWS = re.compile(r"(^|[\W_])(thumb|thumbnail|preview|poster)s?$", re.IGNORECASE)
FRAMES_SUFFIX = re.compile(r"[\W_](frames|images|imgs|masks)$", re.IGNORECASE)
LIST_SUFFIXES = (".txt", ".lst", ".list")


class Entry(NamedTuple):
    """One video of a job."""

    group: str
    """Its folder as typed, its case or its scenario."""
    name: str
    """Relative to the group."""
    path: str
    is_reference: bool = False


def collect_videos(places: Sequence[str]) -> list[Entry]:
    """The videos in or below folders, in text files that list them, or named one by one."""
    entries: list[Entry] = []
    seen: dict[str, str] = {}
    passed_over: list[str] = []
    for place in places:
        path = os.path.expanduser(place)
        if (real := os.path.realpath(path)) in seen:
            raise GeoPhysError(f"{seen[real]} and {place} are the same; name it once")
        seen[real] = place
        if os.path.isdir(path) and not _contents(path).frames:
            names = sorted(_walk(path, passed_over), key=natural_order)
            found = [Entry(place, name, os.path.join(path, name)) for name in names]
        elif not os.path.exists(path):
            raise GeoPhysError(f"no such folder or file: {place}")
        elif path.lower().endswith(LIST_SUFFIXES):
            found = [Entry(place, name, video) for name, video in _listed(path)]
        else:
            folder, name = os.path.split(place.rstrip(os.sep))
            found = [Entry(folder or ".", name, path)]
        if not found:
            raise GeoPhysError(_no_videos(place))
        entries += found
    _mention(passed_over)
    return entries


def grouped_videos(place: str, group: str) -> dict[str, list[Entry]]:
    """The videos of each subfolder, both in sorted order. `group` says what a subfolder is."""
    root = os.path.expanduser(place)
    layout = f"{os.path.join(place, f'<{group}>', '<video>')}"
    if not os.path.isdir(root):
        fault = "is not a folder" if os.path.exists(root) else "does not exist"
        raise GeoPhysError(f"{place} {fault}; expected {layout}")
    loose, subfolders, _ = _contents(root)
    if loose and not subfolders:
        raise GeoPhysError(f"{place} holds videos directly; expected one folder each: {layout}")
    if not subfolders:
        raise GeoPhysError(_no_videos(place))
    groups = {}
    passed_over: list[str] = []
    for name in sorted(subfolders, key=natural_order):
        folder = os.path.join(root, name)
        videos, deeper = _videos_in(folder, passed_over)
        if not videos and deeper and any(_walk(folder, [])):
            raise GeoPhysError(f"the videos in {folder} lie too deep; expected {layout}")
        if not videos:
            raise GeoPhysError(f"{_no_videos(folder)}; each folder in {place} is one {group}")
        videos.sort(key=natural_order)
        groups[name] = [Entry(name, video, os.path.join(folder, video)) for video in videos]
    if loose:
        log.warning("Ignoring %d in %s that no %s holds: %s", len(loose), place, group, min(loose))
    _mention(passed_over)
    return groups


def _no_videos(place: str) -> str:
    return f"no videos in {place} (looked for {', '.join(VIDEO_SUFFIXES[:7])} and the like)"


class _Contents(NamedTuple):
    files: list[str]
    """Of videos."""
    subfolders: list[str]
    frames: list[str]
    """Its numbered images, unless it holds videos or folders too."""


def _contents(folder: str) -> _Contents:
    files, subfolders, others = [], [], []
    with os.scandir(folder) as items:
        for item in items:
            if is_litter(item.name):
                continue
            if item.is_dir():
                subfolders.append(item.name)
            elif item.name.lower().endswith(VIDEO_SUFFIXES) or _is_webp_video(item):
                files.append(item.name)
            else:
                others.append(item.name)
    runs = [] if files or subfolders else numbered_runs(others)
    return _Contents(files, subfolders, [name for run in runs for name in run])


def _videos_in(folder: str, passed_over: list[str]) -> tuple[list[str], list[str]]:
    """The names of a folder's videos, runs of images among them, and of its other subfolders."""
    contents = _contents(folder)
    videos, subfolders = list(contents.files), []
    stems = {os.path.splitext(name)[0] for name in contents.files}
    for name in contents.subfolders:
        if not (frames := _contents(os.path.join(folder, name)).frames):
            subfolders.append(name)
        elif _accompanies(name, frames, stems):
            passed_over.append(os.path.join(folder, name))
        else:
            videos.append(name)
    return videos, subfolders


def _mention(passed_over: Sequence[str]) -> None:
    if passed_over:
        log.warning(
            "Folders of images that accompany videos, and are passed over: %d, such as %s",
            len(passed_over),
            min(passed_over),
        )


def _accompanies(folder: str, frames: Sequence[str], stems: Collection[str]) -> bool:
    """Whether images are the frames or thumbnails of the video files, with `stems`, beside them."""
    return bool(stems) and (
        PREVIEWS.search(folder) is not None
        or FRAMES_SUFFIX.sub("", folder) in stems
        or all(os.path.splitext(frame)[0] in stems for frame in frames)
    )


def _is_webp_video(item: os.DirEntry[str]) -> bool:
    """A WebP that is one picture is a thumbnail or a first frame."""
    return item.name.lower().endswith(".webp") and item.is_file() and is_animated_webp(item.path)


def _walk(
    folder: str, passed_over: list[str], prefix: str = "", above: tuple[tuple[int, int], ...] = ()
) -> Iterator[str]:
    """Relative names. Links are followed, but not back into a folder that is being walked."""
    status = os.stat(folder)
    if (here := (status.st_dev, status.st_ino)) in above:
        return
    videos, subfolders = _videos_in(folder, passed_over)
    yield from (prefix + name for name in videos)
    for name in subfolders:
        yield from _walk(
            os.path.join(folder, name), passed_over, f"{prefix}{name}/", (*above, here)
        )


def _is_video_path(path: str) -> bool:
    return bool(_contents(path).frames) if os.path.isdir(path) else os.path.isfile(path)


def _listed(path: str) -> Iterator[tuple[str, str]]:
    """Each line's text and its file. People write paths from the list's folder or their own."""
    for number, line in enumerate(read_user_text(path).split("\n"), start=1):
        name = line.strip()
        if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
            name = name[1:-1]
        typed = os.path.expanduser(name)
        places = dict.fromkeys((os.path.join(os.path.dirname(path), typed), typed))
        files = [place for place in places if name and _is_video_path(place)]
        if not files and (not name or name.startswith("#")):
            continue
        if not files:
            raise GeoPhysError(f"{path}, line {number}: no such file: {name}")
        if len(files) > 1 and not os.path.samefile(*files):
            raise GeoPhysError(
                f"{path}, line {number}: {name} is both {files[0]} and ./{files[1]};"
                " write its full path"
            )
        yield name, files[0]
