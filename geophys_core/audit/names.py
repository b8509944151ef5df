"""Joining the names of scenes and models, as different programs and people write them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from geophys_core.datasets.folders import VIDEO_SUFFIXES

NUMBERED = re.compile(r"(0\d{3})[_ -](.+)", re.ASCII | re.DOTALL)
SEPARATORS = "_-. "


def tidy(name: str) -> str:
    """With forward slashes, and without a video's ending."""
    parts = [part for part in re.split(r"[/\\]", name.strip()) if part not in ("", ".")]
    path = "/".join(parts) or name
    stem, dot, ending = path.rpartition(".")
    return stem if stem and f"{dot}{ending}".lower() in (*VIDEO_SUFFIXES, ".webp") else path


@lru_cache(maxsize=2**16)
def key(name: str) -> str:
    """Names with one key are one name. A spreadsheet turns 0007 into 7."""
    plain = " ".join(unicodedata.normalize("NFC", tidy(name)).casefold().split())
    return plain.lstrip("0") or "0" if plain.isdecimal() else plain


def short_names(folders: Sequence[str]) -> list[str]:
    """Each folder's name, with as much of its path as tells it from the others."""
    paths = [tidy(folder).split("/") for folder in folders]

    def short(parts: list[str]) -> str:
        others = [other for other in paths if other != parts]
        count = 1
        while count < len(parts) and any(
            key("/".join(other[-count:])) == key("/".join(parts[-count:])) for other in others
        ):
            count += 1
        return "/".join(parts[-count:])

    return list(map(short, paths))


def below_folder(scene: str, models: Iterable[str]) -> str:
    """The scene of a path that leads through a model's folder."""
    parts = tidy(scene).split("/")
    if len(parts) == 1:
        return parts[0]
    folders = {key(model).rpartition("/")[2] for model in models}
    through = [place for place, part in enumerate(parts[:-1]) if key(part) in folders]
    return "/".join(parts[through[-1] + 1 :] if through else parts)


def scenes_of(model: str, files: Sequence[str]) -> list[str]:
    """From one model's file names, less its own name where all begin or end with that."""
    scenes = [below_folder(file, [model]) for file in files]
    own = f"(?:{'|'.join(map(re.escape, tidy(model).split('/')))})"
    between = f"[{re.escape(SEPARATORS)}]+"
    for pattern in (f"{own}{between}(.+)", f"(.+?){between}{own}"):
        found = [re.fullmatch(pattern, scene, re.IGNORECASE) for scene in scenes]
        if all(found):
            return [each[1] for each in found if each]
    return scenes


def _without_folders(name: str) -> set[str]:
    parts = name.split("/")
    return {key("/".join(parts[start:])) for start in range(1, len(parts))}


def _shorter_model(name: str) -> set[str]:
    """The folder `runs/sora/videos` may go by any part of that, or by `sora-videos`."""
    tails = {name, *_without_folders(name)}
    dashed = (tail.replace("/", "-") for tail in tails)
    return {*tails, *dashed, *map(key, name.split("/"))} - {name}


def _number(name: str) -> set[str]:
    numbered = NUMBERED.fullmatch(name.rpartition("/")[2])
    return {key(numbered[1])} if numbered else set()


def _shorter_scene(name: str) -> set[str]:
    numbered = NUMBERED.fullmatch(name.rpartition("/")[2])
    return _without_folders(name) | _number(name) | ({key(numbered[2])} if numbered else set())


def _index(names: Iterable[str], forms: Callable[[str], set[str]]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for name in names:
        for form in forms(name):
            index[form].append(name)
    return index


class Names:
    """The scenes, or the models, met so far. Each keeps the spelling that came first."""

    def __init__(self, *, of_scenes: bool) -> None:
        self.of_scenes = of_scenes
        self.known: dict[str, str] = {}
        self.by_number: dict[str, str] = {}
        """Names that agree with a known one in their leading number alone, and that one."""

    def join(self, names: Iterable[str]) -> dict[str, str]:
        """The known name for each of one source's names. One that fits none, or several, is new."""
        keys = {name: key(name) for name in names}
        spelled = {each: tidy(name) for name, each in reversed(keys.items())}
        found = {each: self.known[each] for each in spelled.keys() & self.known.keys()}
        if len(found) < len(spelled):
            found |= self._fitting(spelled)
        new = {each: spelled[each] for each in keys.values() if each not in found}
        self.known |= new
        return {name: found.get(each) or new[each] for name, each in keys.items()}

    def _fitting(self, spelled: dict[str, str]) -> dict[str, str]:
        """Where one of two names is a shorter form of the other, and of no third."""
        shorter = _shorter_scene if self.of_scenes else _shorter_model
        ours, theirs = _index(self.known, shorter), _index(spelled, shorter)
        our_numbers, their_numbers = _index(self.known, _number), _index(spelled, _number)
        found = {}
        for name in (each for each in spelled if each not in self.known):
            fits = ours.get(name) or [
                form
                for form in shorter(name)
                if form in self.known and form not in spelled and len(theirs[form]) == 1
            ]
            # In a folder of Physics-IQ videos, all that follows a name's number is free.
            for number in _number(name) if self.of_scenes and not fits else ():
                if len(their_numbers[number]) == 1 == len(our_numbers[number]):
                    fits = our_numbers[number]
                    self.by_number[spelled[name]] = self.known[fits[0]]
            if len(fits) == 1:
                found[name] = self.known[fits[0]]
        return found

    def remarks(self) -> list[str]:
        return [
            f"{len(self.by_number)} scene names were joined by their number alone, such as"
            f" {name} with {known}."
            for name, known in list(self.by_number.items())[:1]
        ]
