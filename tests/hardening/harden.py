#!/usr/bin/env python3
"""The long checks of `make harden`, which docs/hardening.md describes."""

import argparse
import os
import sys
import time
from pathlib import Path

import at_limits
import campaign
import fuzzing
import sanitized
from running import Unavailable

STAGES = {
    "fuzz": fuzzing.run_stage,
    "allocations": sanitized.fail_allocations,
    "threads": sanitized.look_for_races,
    "limits": at_limits.run_stage,
    "random": campaign.run_stage,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("stages", nargs="*", metavar="STAGE", help=f"{', '.join(STAGES)} (default: all)")
    add("--build", type=Path, default=Path("build"), help="the ordinary build folder")
    add("--work", type=Path, default=Path("build-harden"), help="the folder for all else")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--only", default="", metavar="REGEX", help="picks from the rows of each stage")
    add("--fuzz-seconds", type=positive, default=1800, help="for all targets (default: 1800)")
    add("--step", type=positive, default=1, help="fail only each STEP-th allocation")
    add("--programs", type=positive, default=100_000, help="random ones (default: 100000)")
    add("--random-seconds", type=positive, help="start no further programs after this time")
    options = parser.parse_args()
    for stage in options.stages:
        if stage not in STAGES:
            parser.error(f"there is no stage '{stage}'; they are {', '.join(STAGES)}")
    options.build, options.work = options.build.resolve(), options.work.resolve()
    return options


def main() -> int:
    options = parse_arguments()
    options.work.mkdir(parents=True, exist_ok=True)
    verdicts = {}
    for stage in options.stages or STAGES:
        print(f"=== {stage}", flush=True)
        start = time.monotonic()
        try:
            failures = STAGES[stage](options)
            verdict = f"FAILED {failures} times" if failures else "passed"
        except Unavailable as reason:
            verdict = f"NOT RUN: {reason}"
        verdicts[stage] = verdict, time.monotonic() - start
    print("=== summary")
    for stage, (verdict, seconds) in verdicts.items():
        print(f"{stage}: {verdict} ({seconds:.0f} s)")
    return any(verdict != "passed" for verdict, _ in verdicts.values())


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
