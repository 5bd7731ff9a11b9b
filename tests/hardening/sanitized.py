"""The stages `allocations` and `threads`, which run test programs under sanitizers."""

import platform
import re
from argparse import Namespace
from itertools import groupby, product

from running import ROOT, Outcome, build_sanitized, chosen, in_parallel, keep_log, print_row, run

DEVICES = {
    "check": {"BROOK_DEVICE": "check"},
    "schedule": {"BROOK_DEVICE": "check", "BROOK_DEBUG": "schedule=gpu"},
    "cpu": {"BROOK_DEVICE": "cpu"},
    "auto": {"BROOK_DEVICE": "auto", "BROOK_DEBUG": "gpu=check,moves=1"},
}
MANNERS = ["once", "onwards", "arenas"]
COUNTS = r"(\d+) allocations, (\d+) tried, (\d+) gave an error, (\d+) failed"

# A program's folder in tests/, its name, its device, and the cases to run; none means all.
THREADED_TESTS = [
    ("api", "host_process", "cpu", "eight_threads_share_a_context_and_keep_their_own_errors"),
    ("api", "host_process", "check", "eight_threads_share_a_context_and_keep_their_own_errors"),
    ("api", "host_process", "auto", "eight_threads_share_a_context_and_keep_their_own_errors"),
    ("api", "reductions", "cpu", "a_sum_has_the_same_bits_with_any_threads_and_without_fusion"),
    ("array", "handles", "check", "threads_have_their_own_scopes_and_may_release_anothers_array"),
    ("interop", "export", "cpu", "any_thread_deletes_a_tensor_after_the_context"),
    ("cudart", "errors", "cpu", ""),
    ("cudart", "memory", "cpu", ""),
    ("sort", "large", "cpu", ""),
    ("transfers", "staging", "cpu", ""),
    ("transfers", "flows", "cpu", ""),
]


def fail_allocations(options: Namespace) -> int:
    folder = build_sanitized(options, "address", ["test_allocations"])
    scenarios = re.findall(
        r'(?m)^    \{"(.*?)"', (ROOT / "tests/hardening/scenarios.c").read_text()
    )
    jobs = chosen(options, map(" ".join, product(DEVICES, MANNERS, scenarios)))

    def fail_each(job: str) -> Outcome:
        device, manner, scenario = job.split()
        return run(
            [folder / "tests/hardening/test_allocations"],
            options.work,
            BROOK_CACHE_DIR=str(options.work / "cache"),
            TEST_MANNER=manner,
            TEST_SCENARIO=scenario,
            TEST_STEP=str(options.step),
            **DEVICES[device],
        )

    print_row("device and manner", "allocations", "tried", "gave errors", "failed")
    failures = 0
    results = zip(jobs, in_parallel(options, fail_each, jobs), strict=True)
    for row, group in groupby(results, key=lambda result: result[0].rsplit(" ", 1)[0]):
        counts = []
        for job, outcome in group:
            counts += re.findall(COUNTS, outcome.output)
            if outcome.status != 0:
                keep_log(options, f"allocations {job}", outcome.output)
                failures += 1
        print_row(row, *(sum(map(int, column)) for column in zip(*counts, strict=True)))
    return failures


def look_for_races(options: Namespace) -> int:
    tests = {f"{test[0]}/{test[1]} on {test[2]}": test for test in THREADED_TESTS}
    rows = chosen(options, tests)
    targets = sorted({f"test_{tests[row][0]}_{tests[row][1]}" for row in rows})
    folder = build_sanitized(options, "thread", targets)

    def watch(row: str) -> Outcome:
        suite, name, device, cases = tests[row]
        program = folder / f"tests/{suite}/test_{suite}_{name}"
        settings = {"BROOK_CACHE_DIR": str(options.work / "cache"), "BROOK_THREADS": "4"}
        command = ["timeout", "900", str(program), *cases.split()]
        outcome = run(command, options.work, **settings, **DEVICES[device])
        # Older releases of the sanitizer cannot start where addresses have many random bits.
        if "unexpected memory mapping" in outcome.output:
            command = ["setarch", platform.machine(), "--addr-no-randomize", *command]
            outcome = run(command, options.work, **settings, **DEVICES[device])
        return outcome

    print_row("test", "CPU seconds", "reports")
    failures = 0
    for row, outcome in zip(rows, in_parallel(options, watch, rows), strict=True):
        print_row(row, outcome.cpu_seconds, outcome.output.count("WARNING: ThreadSanitizer"))
        if outcome.status != 0:
            keep_log(options, f"threads {row}", outcome.output)
            failures += 1
    return failures
