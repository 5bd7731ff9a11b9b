"""The stage `random`: many programs of tests/random, dealt in batches over the cores.

A journal has each batch that passed, so an interrupted run goes on where it was. It is kept for
one test program: any change to Brook or the generator starts a new one."""

import hashlib
import math
import re
import tempfile
import time
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from running import SKIPPED, Outcome, build, chosen, in_parallel, keep_log, print_row, run

SEEDS_OF_A_LANE = 10**9

# The mode, the variants that each program runs on, the lane's share of the programs, and how many
# make a batch of a few seconds. Compilers take many times as long as the interpreters, so they get
# fewer. A lane's seeds follow from its place, so new ones go at the end.
LANES = [
    ("maps", "schedule", 13000, 200),
    ("maps", "schedule-large", 12000, 200),
    ("maps", "schedule-unfused", 6000, 200),
    ("maps", "schedule-pieces", 6000, 100),
    ("maps", "schedule-portable", 4000, 100),
    ("maps", "schedule-limits", 1000, 50),
    ("maps", "schedule-capped", 1000, 50),
    ("blocks", "schedule", 30050, 200),
    ("warpless", "schedule-mixed", 15400, 200),
    ("operations", "schedule-mixed", 500, 20),
    ("operations", "schedule-pieces", 200, 10),
    ("operations", "schedule-portable", 100, 10),
    ("operations", "schedule-capped", 100, 10),
    ("stencils", "schedule-large", 2000, 50),
    ("stencils", "schedule-pieces", 500, 25),
    ("loops", "schedule-large", 3500, 100),
    ("loops", "schedule-portable", 1000, 100),
    ("maps", "cpu cpu-threads", 150, 5),
    ("maps", "cpu-pieces", 50, 5),
    ("maps", "avx2", 40, 5),
    ("maps", "sse2", 40, 5),
    ("maps", "portable", 20, 5),
    ("maps", "auto-schedule", 50, 5),
    ("operations", "cpu-large", 80, 4),
    ("stencils", "cpu-large", 80, 5),
    ("loops", "cpu-large", 80, 5),
    ("blocks", "cpu", 60, 3),
    ("maps", "cuda", 400, 10),
    ("maps", "cuda-large", 200, 10),
    ("maps", "cuda-pieces", 100, 10),
    ("maps", "cuda-capped", 50, 10),
    ("maps", "auto-cuda", 50, 5),
    ("operations", "cuda-large", 100, 4),
    ("stencils", "cuda-large", 150, 10),
    ("loops", "cuda-large", 150, 10),
    ("blocks", "cuda", 400, 20),
    ("maps", "gl-large", 150, 5),
    ("operations", "gl", 30, 3),
    ("stencils", "gl-large", 50, 5),
    ("loops", "gl-large", 50, 5),
    ("warpless", "gl", 120, 10),
    ("maps", "ahead", 900, 50),
    ("maps", "cpu-general", 30, 5),
    ("maps", "cuda-general", 70, 10),
]


@dataclass(frozen=True)
class Batch:
    lane: str
    first: int
    count: int

    def arguments(self) -> list[str]:
        mode, *variants = self.lane.split()
        return [*([] if mode == "maps" else [mode]), str(self.first), str(self.count), *variants]

    def __str__(self) -> str:
        return " ".join(self.arguments())


def deal(lanes: list[str], programs: int) -> list[Batch]:
    """Exactly that many programs, in an order in which all lanes advance together."""
    rows = [(place, row) for place, row in enumerate(LANES, 1) if f"{row[0]} {row[1]}" in lanes]
    shares_left = sum(row[2] for _, row in rows)
    batches = []
    for place, (mode, variants, share, size) in sorted(rows, key=lambda row: row[1][2]):
        count = math.ceil(programs * share / shares_left)
        programs, shares_left = programs - count, shares_left - share
        for done in range(0, count, size):
            first = place * SEEDS_OF_A_LANE + done
            batches.append(
                (done / count, Batch(f"{mode} {variants}", first, min(size, count - done)))
            )
    return [batch for _, batch in sorted(batches, key=lambda pair: pair[0])]


def run_batch(program: Path, batch: Batch) -> Outcome:
    # Storing in a kernel cache lists it, so one for all would slow down as it filled.
    with tempfile.TemporaryDirectory() as folder:
        command = ["timeout", "600", str(program), *batch.arguments()]
        return run(command, Path(folder), BROOK_CACHE_DIR=folder, BROOK_THREADS="2")


def usable_lanes(options: Namespace, program: Path) -> list[str]:
    lanes = chosen(options, (f"{mode} {variants}" for mode, variants, *_ in LANES))
    for device in ("cuda", "gl"):
        needy = [lane for lane in lanes if device in re.split("[ -]", lane)]
        probe = needy and run_batch(program, Batch(f"warpless {device}", 1, 1))
        if probe and probe.status == SKIPPED:
            print(probe.output.strip())
            lanes = [lane for lane in lanes if lane not in needy]
    return chosen(options, lanes)


def run_stage(options: Namespace) -> int:
    program = build(options, options.build, ["test_random"]) / "tests/random/test_random"
    journal = options.work / f"random-{hashlib.sha256(program.read_bytes()).hexdigest()[:16]}.txt"
    journal.touch()
    earlier = dict(line.split("\t") for line in journal.read_text().splitlines() if "\t" in line)
    lanes = usable_lanes(options, program)
    deadline = time.monotonic() + (options.random_seconds or math.inf)

    def settle(batch: Batch) -> Counter[str]:
        if str(batch) in earlier:
            return Counter(passed=batch.count, milliseconds=int(earlier[str(batch)] or 0))
        if time.monotonic() > deadline:
            return Counter(left=batch.count)
        outcome = run_batch(program, batch)
        milliseconds = round(1000 * outcome.cpu_seconds)
        if outcome.status == 0:
            with journal.open("a") as file:
                file.write(f"{batch}\t{milliseconds}\n")
            return Counter(passed=batch.count, milliseconds=milliseconds)
        keep_log(options, f"random {batch}", outcome.output)
        started = set(re.findall(r"(?m)^// seed (\d+)$", outcome.output))
        wrong = set(re.findall(r"(?m)^FAILED: seed (\d+)", outcome.output))
        if not outcome.output.endswith("programs failed\n"):  # It ended in its last program.
            wrong.add(max(started, key=int, default=""))
        passed = len(started - wrong)
        left = batch.count - passed - len(wrong)
        return Counter(passed=passed, failed=len(wrong), left=left, milliseconds=milliseconds)

    batches = deal(lanes, options.programs)
    counts: dict[str, Counter[str]] = {lane: Counter() for lane in [*lanes, "all"]}
    shown = time.monotonic()
    for batch, result in zip(batches, in_parallel(options, settle, batches), strict=True):
        counts[batch.lane] += result
        counts["all"] += result
        if time.monotonic() - shown > 30:
            print(f"{counts['all']['passed']:,} of {options.programs:,} have passed", flush=True)
            shown = time.monotonic()
    print_row("mode and variants", "passed", "failed", "left", "CPU seconds")
    for lane, count in counts.items():
        print_row(
            lane, count["passed"], count["failed"], count["left"], count["milliseconds"] / 1000
        )
    if counts["all"]["left"]:
        print("The same command goes on with the programs that are left.")
    return counts["all"]["failed"]
