"""Times one row on all of its sides, in interleaved turns, and compares their results."""

import math
import statistics
import tempfile
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from rows import BASELINE, Row
from sides import Absent, Failure, Side
from workers import Worker

TURN_SECONDS = 0.03
MAX_REPETITIONS = 2000
ENOUGH_SECONDS = 1.5  # A side gives no more samples once they add up to this.
CACHE_FOLDERS = ("BROOK_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")
# The CUDA driver and NVRTC keep a cache of their own.
NO_CACHES = {"CUDA_CACHE_DISABLE": "1", "JAX_ENABLE_COMPILATION_CACHE": "false"}


@dataclass
class Entry:
    """One side's part in one row."""

    side: str
    status: str = "ok"  # or "untimed"; or "absent" or "failed", with the reason in `note`
    note: str = ""
    samples: list[float] = field(default_factory=list)
    result: list[float] = field(default_factory=list)
    variant: int = 0
    estimate: float = math.inf

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)

    def attempt(self, step: Callable[["Entry"], None]) -> None:
        if self.status == "ok":
            try:
                step(self)
            except (Absent, Failure) as error:
                self.status = "absent" if isinstance(error, Absent) else "failed"
                self.note = str(error)


def at_once(step: Callable[[Entry], None], entries: list[Entry]) -> None:
    with ThreadPoolExecutor(len(entries)) as pool:
        list(pool.map(lambda entry: entry.attempt(step), entries))


def in_turn(step: Callable[[Entry], None], entries: Iterable[Entry]) -> None:
    for entry in entries:
        entry.attempt(step)


def difference(result: list[float], reference: list[float]) -> float:
    """Each is the mean of all elements, then some of them. Both parts are relative to those."""
    if len(result) != len(reference) or not all(map(math.isfinite, result + reference)):
        return math.inf
    if result == reference:
        return 0
    errors = [abs(a - b) for a, b in zip(result, reference, strict=True)]
    scale = statistics.fmean(map(abs, reference[1:]))
    return max(errors[0], statistics.fmean(errors[1:])) / scale if scale else math.inf


def compare(row: Row, entries: list[Entry]) -> None:
    def check(entry: Entry) -> None:
        error = difference(entry.result, entries[0].result)
        if error > row.tolerance:
            raise Failure(f"its result and Brook's differ by {error:.2g}")

    if entries[0].status == "ok":
        in_turn(check, (entry for entry in entries[1:] if entry.side != BASELINE))


def take_turn(worker: Worker, variant: int, estimate: float) -> list[float]:
    """Short work gets some untimed repetitions first, which wake its threads and fill caches."""
    count = min(math.ceil(TURN_SECONDS / estimate), MAX_REPETITIONS)
    warm_up = math.ceil(count / 4) if count > 1 else 0
    return worker.numbers(f"run {warm_up + count} {variant}")[warm_up:]


class Table:
    """The sides of one device. Their processes last from row to row, or until they fail."""

    def __init__(self, side: Callable[[str], Side], settings: dict[str, str], rounds: int) -> None:
        self.side, self.settings, self.rounds = side, settings, rounds
        self.workers: dict[str, Worker] = {}
        self.about: dict[str, str] = {}

    def close(self, keep: Collection[str] = ()) -> None:
        ending = [self.workers.pop(name) for name in list(self.workers) if name not in keep]
        with ThreadPoolExecutor() as pool:
            list(pool.map(Worker.close, ending))

    def open(self, entry: Entry) -> None:
        known = self.workers.get(entry.side)
        if known and known.process.poll() is None:
            return
        if known:
            known.close()
        worker = self.workers[entry.side] = Worker(self.side(entry.side), self.settings)
        self.about[entry.side] = worker.ask()

    def choose_variant(self, entry: Entry) -> None:
        worker = self.workers[entry.side]
        names = worker.side.variants
        best = [worker.numbers(f"run 1 {i}")[0] for i in range(len(names))]
        for _ in range(2 if len(names) > 1 else 1):
            for i, seconds in enumerate(best):
                if seconds < TURN_SECONDS or (len(names) > 1 and seconds < 1.5 * min(best)):
                    best[i] = min(seconds, statistics.median(take_turn(worker, i, seconds)))
        entry.estimate = min(best)
        entry.variant = best.index(entry.estimate)
        entry.note = names[entry.variant]
        if len(names) == 1 and entry.estimate > 10 * TURN_SECONDS:
            entry.samples.append(entry.estimate)  # It took too long to throw away.

    def measure(self, row: Row, sides: list[str]) -> list[Entry]:
        """`sides` starts with Brook, whose result the others must match."""
        entries = self.measure_cold(row, sides) if row.cold else self.measure_warm(row, sides)
        compare(row, entries)
        for entry in entries:
            if entry.side == row.checker and entry.status == "ok":
                entry.status = "untimed"
            if entry.side == BASELINE and row.baseline and entry.status == "ok":
                entry.note = "random keys" if row.baseline[0] == row.name else row.baseline[0]
        return entries

    def measure_warm(self, row: Row, sides: list[str]) -> list[Entry]:
        def start(entry: Entry) -> None:
            self.open(entry)
            name, steps = (entry.side == BASELINE and row.baseline) or (row.name, row.steps)
            worker, extents = self.workers[entry.side], " ".join(map(str, reversed(row.shape)))
            worker.ask(f"start {name} {row.count} {steps} {extents}")
            worker.ask("run 1 0")  # Compiles and allocates.

        def sample(entry: Entry) -> None:
            if sum(entry.samples) < ENOUGH_SECONDS:
                entry.samples += take_turn(self.workers[entry.side], entry.variant, entry.estimate)

        def finish(entry: Entry) -> None:
            entry.result = self.workers[entry.side].numbers("finish")

        entries = [Entry(side) for side in sides]
        at_once(start, entries)
        timed = [entry for entry in entries if entry.side != row.checker]
        in_turn(self.choose_variant, timed)
        for round_number in range(self.rounds):
            in_turn(sample, reversed(timed) if round_number % 2 else timed)
        at_once(finish, entries)
        return entries

    def measure_cold(self, row: Row, sides: list[str]) -> list[Entry]:
        """Starts all the processes side by side, then times one at a time."""
        fresh: dict[str, list[Worker]] = {side: [] for side in sides}

        def start(entry: Entry) -> None:
            caches = dict.fromkeys(CACHE_FOLDERS, tempfile.mkdtemp(dir=scratch))
            worker = Worker(self.side(entry.side), {**self.settings, **NO_CACHES, **caches})
            fresh[entry.side].append(worker)
            self.about[entry.side] = worker.ask()
            worker.ask(f"start {row.cold} {row.count} {row.steps}")

        def sample(entry: Entry) -> None:
            if sum(entry.samples) < ENOUGH_SECONDS:
                entry.samples += fresh[entry.side][len(entry.samples)].numbers("run 1 0")

        def finish(entry: Entry) -> None:
            entry.result = fresh[entry.side][0].numbers("finish")

        entries = [Entry(side) for side in sides]
        rounds = min(self.rounds, 3)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                at_once(start, entries * rounds)
                in_turn(sample, entries * rounds)
                at_once(finish, entries)
            finally:
                with ThreadPoolExecutor(len(entries) * rounds) as pool:
                    list(pool.map(Worker.close, (w for side in fresh.values() for w in side)))
        return entries
