"""The stage `fuzz`: runs each target of tests/fuzz under libFuzzer, from the tests' own sources."""

import hashlib
import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from running import (
    ROOT,
    Outcome,
    Unavailable,
    build_sanitized,
    chosen,
    has_libfuzzer,
    in_parallel,
    keep_log,
    print_row,
    run,
)

CASES = ROOT / "tests/fuzz/cases"
LONGEST_INPUT = 3000

# The large parsers get this many shares of the time, and the others one.
SHARES = {"kernels": 12, "cuda-kernels": 8, "old-kernels": 4, "host": 8, "cuda-host": 8}
SHARES |= {"old-host": 4, "formula": 2, "npy": 2, "octave": 2}

SEED_FILES = {
    "kernels": ["tests/language/*.br", "tests/api/*.br", "tests/groups/*.br", "tests/front/*.txt"],
    "cuda-kernels": ["tests/language/*.cu", "tests/faults/*/*.cu", "tests/front/cuda_errors.txt"],
    "old-kernels": ["tests/dialect/*.br", "tests/language/old_facts.br"],
    "host": ["tests/host/*/*.br", "examples/*.br"],
    "cuda-host": ["tests/host/*/*.cu", "examples/cuda/*.cu"],
    "old-host": ["tests/dialect/*.br*"],
    "octave": ["bindings/octave/inst/*.m"],
}

# What the lines of tests/front's files that start with ">" are the body of.
KERNEL_START = "kernel void k(float c, int i<>, float x<>, float3 v<>, float g[], out float r<>) {"


def seeds_in(path: Path, is_for_host: bool) -> Iterator[str]:
    """Each top-level paragraph. For host code the short ones before it come too, since they hold
    the kernels and types that it names."""
    text = re.sub(r"(?s)/\*.*?\*/", "", path.read_text(errors="replace"))
    if path.suffix == ".txt":
        text = re.sub(r"(?m)^(//|[!?] ).*\n|@", "", text)
        start = "__global__ void k(int *p) {" if "cuda" in path.name else KERNEL_START
        text = re.sub(r"(?m)^>(.*)", lambda line: f"{start}{line[1]} }}", text)
    earlier = ""
    for paragraph in re.split(r"\n\n+(?=\S)", text):
        yield earlier + paragraph
        if is_for_host and len(earlier + paragraph) < LONGEST_INPUT // 3:
            earlier += paragraph + "\n"


def prepare(target: str, folder: Path) -> None:
    """Writes the seeds, and a dictionary of their words."""
    paths = [path for pattern in SEED_FILES.get(target, []) for path in ROOT.glob(pattern)]
    seeds = [seed.encode() for path in paths for seed in seeds_in(path, "host" in target)]
    seeds += [path.read_bytes() for path in (CASES / target).iterdir()]
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        if len(seed) <= LONGEST_INPUT:
            (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    words = {word.decode() for seed in seeds for word in re.findall(rb"[A-Za-z_]\w{1,30}", seed)}
    words |= {"<>", "[]", "<<<", ">>>", "2147483647", "4294967296", "9223372036854775807", "1e999"}
    (folder / "words").write_text("".join(f'"{word}"\n' for word in sorted(words)))


def last_number(pattern: str, output: str) -> int:
    return int([0, *re.findall(pattern, output)][-1])


def run_stage(options: Namespace) -> int:
    if not has_libfuzzer():
        raise Unavailable("it needs clang with libFuzzer, which Debian has in libclang-rt-dev")
    program = build_sanitized(options, "fuzzers", ["test_fuzz"]) / "tests/fuzz/test_fuzz"
    targets = chosen(options, sorted(path.name for path in CASES.iterdir()))
    targets.sort(key=lambda target: -SHARES.get(target, 1))
    share = options.fuzz_seconds / sum(SHARES.get(target, 1) for target in targets)

    def fuzz(target: str) -> Outcome:
        folder = options.work / "fuzz" / target
        prepare(target, folder)
        flags = [f"-max_total_time={max(1, round(share * SHARES.get(target, 1)))}", "-timeout=60"]
        flags += [f"-max_len={LONGEST_INPUT}", "-dict=words", "-print_final_stats=1"]
        flags += ["-close_fd_mask=3"] if target == "settings" else []  # It gives warnings.
        return run([program, *flags, "corpus"], folder, FUZZ_TARGET=target)

    print_row("target", "inputs", "edges", "CPU seconds", "findings")
    findings = 0
    for target, outcome in zip(targets, in_parallel(options, fuzz, targets), strict=True):
        inputs = last_number(r"number_of_executed_units: (\d+)", outcome.output)
        edges = last_number(r" cov: (\d+)", outcome.output)
        print_row(target, inputs, edges, outcome.cpu_seconds, outcome.status != 0)
        if outcome.status != 0:
            keep_log(options, f"fuzz {target}", outcome.output)
            findings += 1
    return findings
