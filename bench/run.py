"""Runs Brook beside its peers, checks that the results agree, and prints a table and JSON.

The exit status is 1 if a side failed or disagreed. A missed ratio does not change it.
"""

import argparse
import os
import platform
import random
import signal
import statistics
import sys
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import report
import results
from limits import LIMITS, Limits
from measure import Entry, Table, at_once
from results import Record
from rows import BASELINE, GROUPS, ON_CUDA, ROWS, Row
from sides import (
    BENCH,
    ISPC_TARGETS,
    NATIVE_PEERS,
    Absent,
    Builder,
    Failure,
    Side,
    execute,
    listed_devices,
    processor_facts,
    runnable_ispc_targets,
)
from workers import random_input

Builds = dict[tuple[str, str], Future[Side]]
ALL_ROWS = [row for rows in ROWS.values() for row in rows]
WORKLOADS = list(dict.fromkeys([row.name for row in ALL_ROWS] + list(LIMITS["cpu"])))
PEERS = list(dict.fromkeys(peer for row in ALL_ROWS for peer in row.peers))
THREAD_SETTINGS = (
    "BROOK_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POCL_MAX_PTHREAD_COUNT",
    "POCL_CPU_MAX_CU_COUNT",  # The same, from PoCL 4 on.
)


def some_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = text.split(",")
        for word in words:
            if word not in choices:
                raise argparse.ArgumentTypeError(f"'{word}' is not one of {', '.join(choices)}")
        return words

    return parse


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", type=some_of(ROWS), help="cuda,gl,cpu (default: all real hardware)")
    add("--group", type=some_of(GROUPS), default=GROUPS, help=",".join(GROUPS))
    add("--workloads", type=some_of(WORKLOADS), default=WORKLOADS, help=",".join(WORKLOADS))
    add("--peers", type=some_of([*PEERS, "native", "none"]), default=PEERS,
        help=f"{','.join(PEERS)}, or native, or none")  # fmt: skip
    add("--place", choices=["in", "out"], help="only the CPU rows in, or out of, cache")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="on all sides")
    add("--rounds", type=positive, default=5, help="turns that each side takes (default: 5)")
    add("--shrink", type=int, choices=[2**i for i in range(17)], default=1, metavar="N",
        help="divide the sizes by this power of two")  # fmt: skip
    add("--seed", type=positive, default=random.randrange(1, 2**32), help="of the random input")
    add("--build", type=Path, default=BENCH.parent / "build", help="Brook's build folder")
    add("--json", type=Path, help="where to write the figures (default: BUILD/bench.json)")
    add("--portable", type=Path, default=BENCH.parent / "build-peers", metavar="FOLDER",
        help="for what ISPC and nvcc compile, which can move to another machine")  # fmt: skip
    add("--cuda-arch", default="native", help="of the peer cuda, as sm_90 (default: this GPU)")
    add("--ispc-targets", type=some_of(ISPC_TARGETS), help="default: all that run here")
    add("--build-only", action="store_true", help="compile the native peers, and stop")
    options = parser.parse_args()
    if "native" in options.peers:
        options.peers = [*options.peers, *NATIVE_PEERS, BASELINE, "glsl", ON_CUDA]
    groups = {row.name: row.group for row in ALL_ROWS}
    options.workloads = [w for w in options.workloads if groups.get(w, "streams") in options.group]
    return options


def hardware(device: str, programs: Path, threads: int) -> list[str]:
    """Its name, and then its driver's version if that is known."""
    if device == "gl":
        return [str(listed_devices(programs)["gl"]["properties"].get("renderer", "none"))]
    if device == "cpu":
        return [f"{processor_facts().get('model name', platform.machine())}, {threads} threads"]
    try:
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        return execute(query).strip().split("\n")[0].rsplit(", ", 1)
    except Failure as error:
        return [f"a GPU that nvidia-smi could not name ({error})"]


def runnable_tasks() -> float:
    """How many others want a CPU now. The load average would still show our own build."""

    def count() -> int:
        time.sleep(0.01)
        return int(Path("/proc/loadavg").read_text().split()[3].split("/")[0]) - 1

    return statistics.median(count() for _ in range(9))


def chosen_rows(device: str, options: argparse.Namespace) -> list[Row]:
    return [
        row.shrunk(options.shrink)
        for row in ROWS[device]
        if row.name in options.workloads
        and (not row.place or row.place.startswith(options.place or ""))
    ]


def sides_of(rows: list[Row], options: argparse.Namespace) -> list[str]:
    peers = (peer for row in rows for peer in row.peers if peer in options.peers)
    return ["brook", *dict.fromkeys(peers)]


def run_rows(table: Table, rows: list[Row], options: argparse.Namespace, record: Record) -> None:
    # Builds and imports happen side by side, and are over before anything is timed.
    at_once(table.open, [Entry(side) for side in sides_of(rows, options)])
    print(report.HEADING.rstrip())
    for row in rows:
        entries = table.measure(row, sides_of([row], options))
        record["rows"].append(report.row_record(row, entries))
        report.print_row(record["rows"][-1])
        record["failed"] |= any(entry.status == "failed" for entry in entries)
        record["sides"] |= {e.side: f"absent: {e.note}" for e in entries if e.status == "absent"}
        record["sides"] |= table.about


def run_limits(limits: Limits, options: argparse.Namespace, record: Record) -> None:
    for name, measure in LIMITS[limits.device].items():
        try:
            for figure in measure(limits) if name in options.workloads else ():
                record["figures"].append(report.figure_record(figure))
                report.print_figure(record["figures"][-1])
        except Failure as error:
            print(f"  {name} failed: {error}")
            record["failed"] = True


def build_sides(builder: Builder, device: str, options: argparse.Namespace) -> Builds:
    """Builds for all groups at once. Only Brook's side depends on the group."""
    rows = chosen_rows(device, options)
    wanted = {("brook", group) for group in ("streams", *(row.group for row in rows))}
    wanted |= {(peer, "") for peer in sides_of(rows, options)[1:]}
    with ThreadPoolExecutor(len(wanted)) as pool:
        return {key: pool.submit(builder.side, key[0], device, key[1]) for key in wanted}


def built_side(builds: Builds, group: str, name: str) -> Side:
    return builds[name, group if name == "brook" else ""].result()


def run_device(
    device: str, builder: Builder, data: str, options: argparse.Namespace, record: Record
) -> None:
    start = time.perf_counter()
    print(f"\n{device}: {record['hardware']}. A ratio is peer time / Brook time.")
    settings = {"BENCH_DATA": data} | dict.fromkeys(THREAD_SETTINGS, str(options.threads))
    builds = build_sides(builder, device, options)
    with closing(Table(partial(built_side, builds, "streams"), settings, options.rounds)) as table:
        run_limits(Limits(table, builder.programs, device, options.shrink), options, record)
        for group in GROUPS:
            table.side = partial(built_side, builds, group)
            if rows := [row for row in chosen_rows(device, options) if row.group == group]:
                table.close(keep=[side for side in sides_of(rows, options) if side != "brook"])
                run_rows(table, rows, options, record)
                print(f"  {time.perf_counter() - start:.0f} s so far")
    for name, about in record["sides"].items():
        print(f"  {name}: {about}")


def find_devices(programs: Path) -> list[str]:
    found = []
    for name in ROWS:
        device = listed_devices(programs)[name]
        if device["available"] and device["properties"].get("kind") != "software":
            found.append(name)
        else:
            print(f"{name} is absent: {device['reason'] or 'it has only a software renderer'}")
    return found


def build_peers(builder: Builder, peers: list[str]) -> bool:
    def build(name: str) -> bool:
        try:
            builder.side(name)
            print(f"{name}: built")
        except (Absent, Failure) as error:
            print(f"{name}: {'absent' if isinstance(error, Absent) else 'failed'}: {error}")
            return isinstance(error, Absent)
        return True

    with ThreadPoolExecutor() as pool:
        return all(list(pool.map(build, [peer for peer in NATIVE_PEERS if peer in peers])))


def main() -> int:
    # Unwinding ends the workers, which would otherwise stay suspended.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    options = parse_options()
    programs = options.build.resolve() / "bench"
    ispc_targets = options.ispc_targets or runnable_ispc_targets()
    builder = Builder(programs, options.portable, ispc_targets, options.cuda_arch)
    if options.build_only:
        return 0 if build_peers(builder, options.peers) else 1
    if not (programs / "bench_workloads").exists():
        sys.exit(f"{programs} has no benchmark programs; `make bench` builds them")
    load = runnable_tasks()
    if load > 0.5:
        print(f"Other work wants {load:.0f} CPUs, so the times below mean little.")
    devices = options.device or find_devices(programs)
    rows = [row for device in devices for row in chosen_rows(device, options)]
    floats = max([1024, *(row.count * row.floats_per_element for row in rows)])
    output = options.json or options.build / "bench.json"
    records: Record = {}
    try:
        with random_input(programs / "bench_random", floats, options.seed) as data:
            for device in devices:
                name, *drivers = hardware(device, programs, options.threads)
                records[device] = {"hardware": name, "drivers": drivers, "failed": False}
                records[device] |= {"sides": {}, "rows": [], "figures": []}
                run_device(device, builder, data, options, records[device])
    finally:  # A run that is interrupted keeps the rows that it finished.
        run = {"seed": options.seed, "load": load}
        results.write(output, {"runs": [run], "shrink": options.shrink, "devices": records})
        print(f"\nWrote {output}")
    return int(any(record["failed"] for record in records.values()))


if __name__ == "__main__":
    sys.exit(main())
