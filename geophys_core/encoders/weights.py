"""Finding, naming and downloading the encoders' weights."""

import logging
import urllib.request
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from geophys_core.encoders.registry import ENCODERS, CheckpointWeights, HubWeights
from geophys_core.errors import GeoPhysError
from geophys_core.files import file_digest, fingerprint

log = logging.getLogger("geophys")

TIMEOUT_SECONDS = 10


def name_in_folder(backbone: str) -> str:
    """What its weights are called in a user's folder: the last part of their official source."""
    source = ENCODERS[backbone].weights
    return PurePosixPath(source.repository if isinstance(source, HubWeights) else source.url).name


def own_weights(backbone: str, folder: str | None) -> list[Path]:
    """The files that the user's folder holds for this encoder; none if it has no entry there."""
    if folder is None:
        return []
    source, entry = ENCODERS[backbone].weights, Path(folder, name_in_folder(backbone))
    if isinstance(source, CheckpointWeights):
        found = sorted(Path(folder).glob(f"{entry.stem.rpartition('-')[0]}-*.pth"))
        if len(found) > 1:
            raise GeoPhysError(f"{folder} holds {len(found)} checkpoints of {backbone}; keep one")
        return found
    if not entry.exists():
        return []
    for name in source.files:
        if not (entry / name).is_file():
            raise GeoPhysError(f"the weights of {backbone} in {entry} lack {name}")
    return [entry / name for name in source.files]


def check_weights_folder(folder: str) -> None:
    if not any(own_weights(backbone, folder) for backbone in ENCODERS):
        expected = ", ".join(name_in_folder(backbone) for backbone in ENCODERS)
        raise GeoPhysError(f"the weights folder {folder} holds none of {expected}")


def weights_identity(backbone: str, folder: str | None, digest: Callable[[Path], str]) -> str:
    """What names the weights in a store's path. Needs neither a download nor torch."""
    source, own = ENCODERS[backbone].weights, own_weights(backbone, folder)
    if isinstance(source, CheckpointWeights):
        return _promised_hash(own[0] if own else Path(source.url))
    return f"own{fingerprint([digest(file) for file in own])[:12]}" if own else source.revision[:12]


def _promised_hash(checkpoint: Path) -> str:
    return checkpoint.stem.rpartition("-")[2]


def check_hash(checkpoint: Path) -> None:
    promised, found = _promised_hash(checkpoint), file_digest(checkpoint)
    if len(promised) < 8 or not found.startswith(promised):
        raise GeoPhysError(
            f"{checkpoint} is damaged or misnamed: its SHA-256 begins {found[:8]}, not {promised}"
        )


def find_weights(backbone: str, folder: str | None) -> Path | None:
    """The checkpoint, or the folder of a hub model, if it is on this machine."""
    source, own = ENCODERS[backbone].weights, own_weights(backbone, folder)
    if isinstance(source, CheckpointWeights):
        checkpoint = own[0] if own else _checkpoint_place(source)
        return checkpoint if checkpoint.is_file() else None
    if own:
        return own[0].parent
    from huggingface_hub import try_to_load_from_cache

    files = [
        try_to_load_from_cache(source.repository, name, revision=source.revision)
        for name in source.files
    ]
    return Path(str(files[0])).parent if all(isinstance(file, str) for file in files) else None


def _checkpoint_place(source: CheckpointWeights) -> Path:
    """Beside the hub's models, so that one shared HF_HOME serves every compute node."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "geophys", PurePosixPath(source.url).name)


def fetch_weights(backbones: Iterable[str], folder: str | None = None) -> None:
    """Download what is absent. Access to all is tried first, so that a refusal comes at once."""
    absent = [backbone for backbone in backbones if find_weights(backbone, folder) is None]
    sizes, refusals = {}, {}
    for backbone in absent:
        try:
            sizes[backbone] = _download_size(ENCODERS[backbone].weights)
        except Exception as error:  # Each HTTP client under huggingface_hub has its own errors.
            refusals[backbone] = error
    if refusals:
        raise GeoPhysError(_how_to_get(refusals))
    for backbone, size in sizes.items():
        source = ENCODERS[backbone].weights
        log.info("Downloading %s: %.0f MB (%s)", backbone, size / 1e6, source.licence)
        try:
            _download(source)
        except Exception as error:
            raise GeoPhysError(_how_to_get({backbone: error})) from error


def _download_size(source: HubWeights | CheckpointWeights) -> int:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise ConnectionError("HF_HUB_OFFLINE forbids downloads")
    if isinstance(source, HubWeights):
        url = hf_hub_url(source.repository, source.files[-1], revision=source.revision)
        return get_hf_file_metadata(url, timeout=TIMEOUT_SECONDS).size or 0
    request = urllib.request.Request(source.url, method="HEAD")
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
        return int(response.headers.get("Content-Length", 0))


def _download(source: HubWeights | CheckpointWeights) -> None:
    if isinstance(source, HubWeights):
        from huggingface_hub import hf_hub_download

        for name in source.files:
            hf_hub_download(source.repository, name, revision=source.revision)
        return
    from torch.hub import download_url_to_file

    place = _checkpoint_place(source)
    place.parent.mkdir(parents=True, exist_ok=True)
    download_url_to_file(source.url, str(place), hash_prefix=_promised_hash(place))


def _how_to_get(refusals: dict[str, Exception]) -> str:
    lines = [f"the weights of {' and '.join(refusals)} are not here and could not be downloaded."]
    for backbone, error in refusals.items():
        source = ENCODERS[backbone].weights
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        if isinstance(source, CheckpointWeights):
            remedy = f"Download {source.url}"
        elif "gated" in source.licence:
            remedy = (
                f"Ask for access at https://huggingface.co/{source.repository} and run"
                " `hf auth login`, or download it"
            )
        else:
            remedy = f"Download https://huggingface.co/{source.repository}"
        lines.append(f"  {backbone}: {reason}")
        lines.append(f"    {remedy} to DIR/{name_in_folder(backbone)} and pass --weights DIR.")
    if others := [name for name in ("dinov2", "vonenet") if name not in refusals]:
        lines.append(
            f"To go on without: for a score, --backbone {others[0]}; otherwise --encoders"
            f" {','.join(others)}. dinov2-small is the quick one on a CPU."
        )
    lines.append("In Python and in workflow jobs, these flags are keywords of the same names.")
    return "\n".join(lines)
