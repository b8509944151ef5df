"""Downloads from the Hugging Face hub and from the authors' Drive folder."""

import gzip
import os
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import NamedTuple

from geophys_core.errors import GeoPhysError
from geophys_core.files import replacing
from geophys_core.progress import track

DRIVE_FOLDER = "1l8gnrSPCD2wxke8SbDU_rnze8wy5kM8B"
DRIVE_URL = f"https://drive.google.com/drive/folders/{DRIVE_FOLDER}"
ARCHIVES_FOLDER = ".downloads"
TIMEOUT_SECONDS = 30
FILES_AT_ONCE = 8


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except GeoPhysError:
        raise
    except Exception as error:  # Each HTTP client under the two libraries has its own errors.
        if isinstance(error, OSError) and error.filename:
            raise
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise GeoPhysError(
            f"cannot download from {url}: {reason}\nThe files that are complete are kept, so the"
            " same command goes on from there."
        ) from None


def _inside(folder: Path, name: str, origin: str) -> Path:
    """Where `name` goes. Neither its own parts nor a link that is there may lead out."""
    path = folder / name
    if ".." in PurePosixPath(name).parts or not path.parent.resolve().is_relative_to(
        folder.resolve()
    ):
        raise GeoPhysError(f"{origin} holds {name}, which would lie outside {folder}")
    return path


class HubFiles(NamedTuple):
    """Files of one revision of a data set."""

    repository: str
    revision: str
    licence: str | None
    """As its card gives it."""
    sizes: dict[str, int]

    @classmethod
    def listed(cls, repository: str) -> "HubFiles":
        from huggingface_hub import HfApi

        with _reaching(hub_url(repository)):
            info = HfApi().dataset_info(repository, files_metadata=True, timeout=TIMEOUT_SECONDS)
        licence = info.card_data.get("license") if info.card_data else None
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
        named = ", ".join(licence) if isinstance(licence, list) else licence
        return cls(repository, info.sha or "main", named, sizes)

    def only(self, is_wanted: Callable[[str], bool]) -> "HubFiles":
        return self._replace(sizes={name: n for name, n in self.sizes.items() if is_wanted(name)})

    def bytes_left(self, folder: Path) -> int:
        return sum(size for name, size in self.sizes.items() if not _has(folder / name, size))

    def download(self, folder: Path) -> None:
        """A file gets its name only when complete, and one that is complete is not asked for."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import GatedRepoError
        from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

        def download_one(name: str) -> None:
            try:
                hf_hub_download(
                    self.repository,
                    name,
                    repo_type="dataset",
                    revision=self.revision,
                    local_dir=folder,
                    force_download=(folder / name).exists()
                    and not _has(folder / name, self.sizes[name]),
                )
            except GatedRepoError:
                raise GeoPhysError(
                    f"{self.repository} is open only on request. Ask for access at"
                    f" {hub_url(self.repository)}, sign in with `hf auth login`, and run this again"
                ) from None

        pool = ThreadPoolExecutor(FILES_AT_ONCE)
        disable_progress_bars()  # Ours stands in for one bar per file.
        try:
            with _reaching(hub_url(self.repository)):
                for _ in track(pool.map(download_one, self.sizes), "Files", len(self.sizes)):
                    pass
        finally:
            pool.shutdown(cancel_futures=True)
            enable_progress_bars()


def hub_url(repository: str) -> str:
    return f"https://huggingface.co/datasets/{repository}"


def _has(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size


def fetch_archives(names: Sequence[str], to: Path) -> None:
    """Take these archives alone from the Drive folder, and unpack `x.tar[.gz]` into `to/x`."""
    import gdown

    kept = to / ARCHIVES_FOLDER
    kept.mkdir(parents=True, exist_ok=True)
    absent = [name for name in names if not (kept / name).exists()]
    with _reaching(DRIVE_URL):
        ids = _drive_ids() if absent else {}
        for name in absent:
            if name not in ids:
                raise GeoPhysError(f"{DRIVE_URL} no longer holds {name}")
            gdown.download(
                id=ids[name],
                output=os.fspath(kept / name),
                resume=True,
                retries=2,
                use_cookies=False,
                timeout=TIMEOUT_SECONDS,
            )
    for name in names:
        try:
            unpack(kept / name, to / name.partition(".")[0])
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            (kept / name).unlink()
            reason = str(error).partition("\n")[0].rstrip(":")
            raise GeoPhysError(f"{name} arrived damaged ({reason}); fetch it again") from None


def _drive_ids() -> dict[str, str]:
    import gdown

    files = gdown.download_folder(
        id=DRIVE_FOLDER, skip_download=True, quiet=True, use_cookies=False, timeout=TIMEOUT_SECONDS
    )
    return {os.path.basename(file.path): file.id for file in files if not isinstance(file, str)}


def unpack(archive: Path, folder: Path) -> None:
    """Write plain files only, and none until all are known to lie inside `folder`.

    A link to a file in the archive becomes a copy of it.
    """
    with tarfile.open(archive) as tar:
        entries = {PurePosixPath(each.name): each for each in tar if not each.isdir()}
        while tar.fileobj.read(2**20):  # Gzip tests its checksum only at the very end.
            pass
        # It may or may not have been packed with the folder itself.
        wrapped = all(name.parts[:-1][:1] == (folder.name,) for name in entries)
        contents = {}
        for name, entry in entries.items():
            path = _inside(folder, str(PurePosixPath(*name.parts[wrapped:])), archive.name)
            try:
                content = tar.extractfile(entry)
            except (KeyError, RecursionError):
                content = None
            if content is None:
                raise GeoPhysError(f"{archive.name} holds {name}, which is no file of its own")
            contents[path] = content
        for path, content in contents.items():
            with content, replacing(path) as partial, partial.open("wb") as file:
                copyfileobj(content, file)
