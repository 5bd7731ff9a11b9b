"""The rows that have no peer: scaling over threads, memory, growth and start-up time."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from measure import Table
from rows import SCALING
from sides import Failure, Side, execute

MEGABYTE = 10**6
LINEAR = 12.5  # Ten times the work may cost ten times as much, and a quarter more for noise.


@dataclass
class Figure:
    name: str
    value: float
    must: float
    at_least: bool = False
    aim: float | None = None

    @property
    def met(self) -> bool:
        return self.value >= self.must if self.at_least else self.value <= self.must


@dataclass
class Footprint:
    seconds: float
    live_bytes: float
    device_bytes: float
    host_bytes: float


@dataclass
class Limits:
    table: Table
    programs: Path
    device: str
    shrink: int

    def run_pipeline(self, count: int, calls: int) -> str:
        command = [str(self.programs / "bench_footprint"), str(count), str(calls)]
        return execute(command, {**self.table.settings, "BROOK_DEVICE": self.device})

    def footprint(self, count: int, calls: int) -> Footprint:
        """The fastest of some runs, since the first of them compiles."""
        outputs = [self.run_pipeline(count, calls) for _ in range(3 if self.device == "cpu" else 2)]
        runs = [Footprint(*map(float, output.split())) for output in outputs]
        return min(runs, key=lambda run: run.seconds)

    def memory(self) -> Iterator[Figure]:
        count = 20_000_000 // self.shrink
        small, large = self.footprint(count, 100), self.footprint(10 * count, 100)
        peaks = [r.host_bytes if self.device == "cpu" else r.device_bytes for r in (small, large)]
        live = large.live_bytes / MEGABYTE
        yield Figure(f"peak MB with {live:.0f} MB live", peaks[1] / MEGABYTE, 1.1 * live + 64)
        yield Figure("time, 10 times the size", large.seconds / small.seconds, LINEAR)
        yield Figure("memory, 10 times the size", peaks[1] / peaks[0], LINEAR)
        few, many = self.footprint(1024, 10**4), self.footprint(1024, 10**5)
        yield Figure("time, 10^5 calls over 10^4", many.seconds / few.seconds, LINEAR)
        yield Figure("host memory, 10^5 calls over 10^4", many.host_bytes / few.host_bytes, LINEAR)

    def warm_start(self) -> Iterator[Figure]:
        def milliseconds() -> float:
            start = time.perf_counter()
            self.run_pipeline(1024, 3)
            return 1e3 * (time.perf_counter() - start)

        yield Figure(
            "warm start to exit, ms", statistics.median(milliseconds() for _ in range(21)), 20
        )

    def scaling(self) -> Iterator[Figure]:
        threads = int(self.table.settings["BROOK_THREADS"])

        def with_threads(count: str) -> Side:
            side = self.table.side("brook")
            return replace(side, settings={**side.settings, "BROOK_THREADS": count})

        settings = {k: v for k, v in self.table.settings.items() if k != "BROOK_THREADS"}
        with closing(Table(with_threads, settings, self.table.rounds)) as table:
            counts = [str(count) for count in sorted({1, threads})]
            entries = table.measure(SCALING.shrunk(self.shrink), counts)
        for entry in entries:
            if entry.status != "ok":
                raise Failure(f"with {entry.side} threads: {entry.note}")
        efficiency = entries[0].seconds / entries[-1].seconds / threads
        yield Figure(f"mandelbrot, 1 to {threads} threads", efficiency, 0.85, True, 0.95)


Measurement = Callable[[Limits], Iterator[Figure]]
LIMITS: dict[str, dict[str, Measurement]] = {
    "cuda": {"memory": Limits.memory},
    "gl": {},
    "cpu": {"scaling": Limits.scaling, "memory": Limits.memory, "warm-start": Limits.warm_start},
}
