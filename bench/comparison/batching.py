"""Takes a framework through a cohort: in buckets of one size, in batches that stay in cache, on all cores."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from .data import fixed_effects, rows_by_size
from .formulas import Batch, Tensor
from .task import CORES, Columns, Task

POOL = ThreadPoolExecutor(CORES)


@dataclass(frozen=True)
class Batching:
    entries: int  # of all matrices in a batch
    side_by_side: bool  # each core takes batches of its own; otherwise the framework's threads share each one

    @property
    def threads(self) -> int:
        return 1 if self.side_by_side else CORES

    def map(self, function: Callable[[Any], Tensor], batches: list[Any]) -> list[Tensor]:
        return list((POOL.map if self.side_by_side else map)(function, batches))

    def __str__(self) -> str:
        return f"batches of {self.entries // 2**7:,} KiB" + (", one for each core" if self.side_by_side else "")


def batchings(task: Task) -> list[Batching]:
    if task.gpu:
        return [Batching(2**22, False), Batching(2**28, False)]
    rows = np.unique(np.bincount(task.data["id"]))
    if len(rows) > 1:
        return [Batching(2**18, True)]  # each further choice would compile every bucket again
    smallest = int(rows[0]) ** 2
    sizes = sorted({max(entries, smallest) for entries in (2**18, 2**20)})
    return [Batching(entries, True) for entries in sizes] + [Batching(max(2**21, smallest), False)]


def padded_size(n: int) -> int:
    """Little is wasted, and there are few shapes to compile."""
    step = 4 if n <= 32 else 16
    return -(-n // step) * step


def buckets(data: Columns) -> Iterator[np.ndarray]:
    """Row numbers as subjects x size, with -1 for the padding."""
    groups = rows_by_size(data)
    bucket_of = defaultdict(list)
    for rows in groups:
        n = rows.shape[1]
        size = padded_size(n) if len(groups) > 1 else n
        bucket_of[size].append(np.pad(rows, ((0, 0), (0, size - n)), constant_values=-1))
    return map(np.concatenate, bucket_of.values())


def make_batches(data: Columns, batching: Batching, upload: Callable[[np.ndarray], Tensor]) -> list[Batch]:
    """A bucket's batches have one shape, for which the last is filled up with empty subjects."""
    t, x, y = (np.concatenate([a, np.zeros_like(a[:1])]) for a in (data["t"], fixed_effects(data), data["y"]))
    batches = []
    for bucket in buckets(data):
        subjects, n = bucket.shape
        count = min(-(-subjects * n * n // batching.entries), subjects)
        eye = upload(np.eye(n))
        for rows in np.split(np.pad(bucket, ((0, -subjects % count), (0, 0)), constant_values=-1), count):
            if (real := rows >= 0).any():
                batches.append(Batch._make([*map(upload, (t[rows], x[rows], y[rows], 1.0 * real, real.sum(1))), eye]))
    return batches
