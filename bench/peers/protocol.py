"""The clock and the line protocol of the Python sides, as worker.c is for the native ones."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
REPORTED_VALUES = 1024

# Replies get a descriptor of their own, since libraries also print.
replies = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)


@dataclass(frozen=True)
class Job:
    name: str
    count: int
    steps: int
    shape: tuple[int, ...]


@functools.cache
def shared_input(which: int, dtype: str = "float32") -> Array:
    """0 is x, 1 is y, and 2 the words."""
    return np.asarray(np.memmap(os.environ["BENCH_DATA"], dtype, "r")).reshape(3, -1)[which]


def jobs(about: str) -> Iterator[Job]:
    print(about, file=replies)
    for line in sys.stdin:
        _, name, *numbers = line.split()
        count, steps, *shape = map(int, numbers)
        yield Job(name, count, steps, tuple(reversed(shape)) or (count,))


def repeat(work: Callable[[], Array], prepare: Callable[[], object] = lambda: None) -> Array:
    """Times `work` as often as the driver asks, and returns the last result."""
    print(file=replies)
    result: Array = None
    while (command := input().split())[0] == "run":
        samples = []
        for _ in range(int(command[1])):
            result = None  # Lets a framework use its memory again.
            prepare()
            start = time.perf_counter()
            result = work()
            samples.append(time.perf_counter() - start)
        print(*samples, file=replies)
    return result


def report(mean: float, values: Array) -> None:
    stride = len(values) // REPORTED_VALUES | 1
    print(*(f"{value:.9g}" for value in [mean, *values[::stride].tolist()]), file=replies)
