"""Removing stores from the cache."""

import os
from contextlib import suppress

from pydantic import Field

from geophys_core.datasets.folders import collect_videos
from geophys_core.errors import GeoPhysError
from geophys_core.reports.inventory import describe_stores
from geophys_core.stores.inventory import stored_files
from geophys_core.stores.runtime import Runtime
from geophys_core.tasks.commands import Command, show
from geophys_core.tasks.measuring import describe
from geophys_core.tasks.options import CacheOptions, EncoderNames, UserPaths


class Prune(Command, CacheOptions):
    keep: UserPaths | None = Field(
        None, description="Keep the stores of these videos (folders, files or lists)."
    )
    encoders: EncoderNames | None = Field(
        None, description="Remove only these encoders' stores (default: any encoder's)."
    )
    yes: bool = Field(False, description="Remove them. Without it, they are only counted.")

    def run(self) -> int:
        paths = [entry.path for entry in collect_videos(self.keep or [])]
        kept = set()
        for video in describe(paths, Runtime(self.cache)):
            if not video.digest:
                raise GeoPhysError(
                    f"cannot tell which stores are {video.source}'s: {video.problem}"
                )
            kept.add(video.digest)
        doomed = [
            file
            for file in stored_files(self.cache)
            if file.digest not in kept
            and (not self.encoders or file.kind.backbone in self.encoders)
        ]
        show([f"To remove from {self.cache.root}", *describe_stores(doomed)])
        if not doomed:
            return 0
        if not self.yes:
            show(["Nothing was removed; add --yes to go ahead."])
            return 0
        for file in doomed:
            with suppress(FileNotFoundError):
                os.remove(file.path)
        show(["Removed."])
        return 0
