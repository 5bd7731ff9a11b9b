"""What the stages share: builds, child processes and tables."""

import os
import re
import shutil
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77

Job = TypeVar("Job")
Result = TypeVar("Result")


class Unavailable(Exception):
    """A stage cannot run on this machine."""


@dataclass
class Outcome:
    status: int  # negative for a signal
    output: str
    cpu_seconds: float


def run(command: Sequence[str | Path], folder: Path, **settings: str) -> Outcome:
    """Runs a command with these settings in place of the user's own for Brook."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BROOK_")}
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=inherited | settings,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Outcome(child.returncode, text, used.ru_utime + used.ru_stime)


def in_parallel(
    options: Namespace, work: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(options.jobs)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def chosen(options: Namespace, names: Iterable[str]) -> list[str]:
    found = [name for name in names if re.search(options.only, name)]
    if not found:
        raise Unavailable(f"nothing matches '{options.only}'")
    return found


def build(options: Namespace, folder: Path, targets: Sequence[str], **settings: str) -> Path:
    command = [str(ROOT / "scripts/build.sh"), *targets]
    outcome = run(command, ROOT, BUILD=str(folder), JOBS=str(options.jobs), **settings)
    if outcome.status != 0:
        print(outcome.output)
        raise Unavailable(f"the build in {folder} failed")
    return folder


@cache
def has_libfuzzer() -> bool:
    source = "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text(source)
        command = ["clang", "-fsanitize=fuzzer,address", "probe.c"]
        return shutil.which("clang") is not None and run(command, Path(folder)).status == 0


# The fuzzers have a build of their own: counting coverage makes all code several times slower.
SANITIZED_BUILDS = {
    "address": ("address,undefined", {"CFLAGS": "-O2 -g1"}),
    "thread": ("thread", {"CFLAGS": "-O1 -g1"}),
    "fuzzers": (
        "address,undefined",
        {"CC": "clang", "CFLAGS": "-O1 -g1 -fsanitize=fuzzer-no-link"},
    ),
}


def build_sanitized(options: Namespace, name: str, targets: Sequence[str]) -> Path:
    sanitizers, settings = SANITIZED_BUILDS[name]
    flags = f"-DCMAKE_BUILD_TYPE=None -DBROOK_SANITIZE={sanitizers}"
    return build(options, options.work / name, targets, CMAKE_FLAGS=flags, **settings)


def keep_log(options: Namespace, name: str, output: str) -> None:
    path = options.work / "failures" / (re.sub(r"[^\w.-]+", "-", name) + ".txt")
    path.parent.mkdir(exist_ok=True)
    path.write_text(output)
    print(f"FAILED: {name}; see {path}", flush=True)


def print_row(name: str, *cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in cells)
    print(f"{name:<50}" + "".join(f"{text:>13}" for text in texts), flush=True)
