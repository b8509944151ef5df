"""The workflow's own files, and a working folder made from them."""

import shutil
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from geophys_core.errors import GeoPhysError
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.options import UserPath

COPIED = ("config", "examples/clips", "profiles", "slurm")
SNAKEFILE = """\
# The rules stay in the installed package, so that they are upgraded with it.
import geophys


include: geophys.snakefile()


# An included rule cannot be the default target.
rule default:
    input:
        rules.all.input,
"""


def workflow_root() -> Path:
    """Inside an installed wheel, or else the checkout."""
    package = Path(__file__).parents[1]
    return package / "workflow_files" if (package / "workflow_files").is_dir() else package.parent


def example_configuration() -> dict[str, Any]:
    """The example, able to run from any folder."""
    root = workflow_root()
    example: dict[str, Any] = yaml.safe_load((root / "config" / "config.yaml").read_bytes())
    for job in example["jobs"].values():
        videos = job["videos"]
        many = isinstance(videos, list)
        job["videos"] = [str(root / each) for each in videos] if many else str(root / videos)
    return example


class Init(Command):
    positional = ("folder",)

    folder: UserPath = Field(description="The folder to set up. No file in it is overwritten.")

    def run(self) -> int:
        root, folder = workflow_root(), Path(self.folder).expanduser()
        sources = (file for part in COPIED for file in sorted((root / part).rglob("*")))
        files = {folder / file.relative_to(root): file for file in sources if file.is_file()}
        for place in (folder / "Snakefile", *files):
            if place.is_symlink() or place.exists():
                raise GeoPhysError(f"{place} exists already; choose another folder")
        for place, source in files.items():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, place)
        (folder / "Snakefile").write_text(SNAKEFILE, encoding="utf-8")
        show([f"Put your jobs in {folder}/config/config.yaml, and run `snakemake` in that folder."])
        return 0
