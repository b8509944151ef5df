"""Member values in long form: one row per video and member."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from geophys_core.arrays import Floats
from geophys_core.files import replacing
from geophys_core.geometry.members import Member
from geophys_core.reports.tables import as_unicode

ROWS_PER_GROUP = 1_000_000


def members_table(names: Sequence[str], members: Sequence[Member], values: Floats) -> pa.Table:
    """From values [videos, members]. Text columns are dictionary-encoded."""
    videos = pa.array(map(as_unicode, names), pa.string()).dictionary_encode()
    video_of_row, member_of_row = np.divmod(np.arange(values.size), len(members))
    columns = {"video": videos.take(video_of_row)}
    for field in Member._fields:
        texts = pa.array([getattr(member, field) for member in members], pa.string())
        columns[field] = texts.dictionary_encode().take(member_of_row)
    return pa.table({**columns, "value": values.ravel()})


def write_members(
    path: str | Path, names: Sequence[str], members: Sequence[Member], values: Floats
) -> None:
    step = max(1, ROWS_PER_GROUP // max(1, len(members)))
    schema = members_table([], members, values[:0]).schema
    # Without Arrow's own schema the text columns read back as plain strings.
    options = {
        "store_schema": False,
        "use_dictionary": schema.names[:-1],
        "write_statistics": False,
    }
    with replacing(path) as partial, parquet.ParquetWriter(partial, schema, **options) as writer:
        for start in range(0, len(names), step):
            part = slice(start, start + step)
            writer.write_table(members_table(names[part], members, values[part]))


def read_member_values(path: str | Path, members: int) -> Floats:
    """[videos, members]"""
    values: Floats = parquet.ParquetFile(path).read(["value"])["value"].to_numpy()
    return values.reshape(-1 if members else 0, members)
