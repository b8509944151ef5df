"""Stores, counted by kind."""

from collections import Counter
from collections.abc import Iterable

from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary, size_in_words
from geophys_core.stores.cache import StoreKind
from geophys_core.stores.inventory import StoredFile


def describe_stores(files: Iterable[StoredFile]) -> Summary:
    counts: Counter[StoreKind] = Counter()
    sizes: Counter[StoreKind] = Counter()
    for file in files:
        counts[file.kind] += 1
        sizes[file.kind] += file.size
    rows = [(*kind, count, size_in_words(sizes[kind])) for kind, count in counts.items()]
    total = f"{counts.total()} stores, {size_in_words(sizes.total())}."
    columns = ("encoder", "weights", "prep", "layer", "stores", "size")
    return [Table(columns, rows), total] if rows else [total]
