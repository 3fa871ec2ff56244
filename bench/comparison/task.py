"""What a contender is given and gives back, and how it is timed."""

import ctypes
import os
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Columns = dict[str, NDArray[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

CORES = len(os.sched_getaffinity(0))
SECONDS_FOR_REPEATS = 1.0
MOST_REPEATS = 21


@dataclass(frozen=True)
class Model:
    description: str
    arguments: dict[str, Any]  # of tailgp.fit
    values: tuple[float, ...] = ()  # where a pass is taken, in the order of tailgp.Likelihood.names


@dataclass(frozen=True)
class Task:
    data: Columns  # sorted by subject and time
    model: Model
    gpu: bool
    build: Path
    held_out: Columns = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    seconds: float
    numbers: ArrayLike  # what the case's check compares
    remark: str = ""


def forget_peak_memory() -> None:
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def time_once(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    value = run()
    return time.perf_counter() - start, value


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    """The median time and the value. Slow work runs once; of quick work, the first run does not count."""
    seconds, value = time_once(run)
    if seconds > SECONDS_FOR_REPEATS:
        return seconds, value
    repeats = int(np.clip(SECONDS_FOR_REPEATS / seconds, 3, MOST_REPEATS))
    return statistics.median(time_once(run)[0] for _ in range(repeats)), value


def quickest(settings: Iterable[tuple[str, Function]], *arguments: Any) -> tuple[str, Function]:
    """Tries each named function once, after a call that compiles it."""

    def trial(setting: tuple[str, Function]) -> float:
        _, function = setting
        function(*arguments)
        return time_once(lambda: function(*arguments))[0]

    best = min(settings, key=trial)
    forget_peak_memory()  # that of the other settings
    return best


def fastest(settings: Iterable[tuple[str, Callable[[], ArrayLike]]]) -> Result:
    name, run = quickest(settings)
    return Result(*timed(run), name)
