#!/usr/bin/env python3
"""Runs heat and n-body on single-threaded ranks of this machine, in Brook and written by hand."""

import argparse
import json
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# Brook compiles its kernels for the same instructions, and with no more freedom.
HAND_FLAGS = ["-O3", "-march=native", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast"]
if platform.machine() == "x86_64":
    HAND_FLAGS.append("-mprefer-vector-width=512")

# The side of the grid or the number of bodies, and the steps in a round.
WORKLOADS = {"heat": (8192, 96), "n-body": (65536, 2)}

Result = dict[str, float]


def output_of(*command: object) -> str:
    environment = os.environ | {"BROOK_DEVICE": "cpu", "BROOK_THREADS": "1"}
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} failed with status {done.returncode}")
    return done.stdout


def build_sides(brook: Path, folder: Path) -> tuple[Path, Path]:
    ours, theirs, harness = folder / "brook", folder / "by_hand", HERE / "harness.c"
    output_of(brook, "build", "--mpi", HERE / "workloads.br", harness, "-o", ours)
    output_of("mpicc", *HAND_FLAGS, HERE / "by_hand.c", harness, "-lm", "-o", theirs)
    return ours, theirs


def launch(program: Path, ranks: int, *arguments: object) -> Result:
    launcher = ["mpiexec", "--oversubscribe", "--bind-to", "none", "-n", ranks]
    text = output_of(ROOT / "scripts/one-machine.sh", *launcher, program, *arguments)
    result: Result = json.loads(text)
    return result


def compare(sides: tuple[Path, Path], name: str, ranks: int, options: argparse.Namespace) -> str:
    """The sides take turns, so that both meet the same load from elsewhere."""
    size, steps = WORKLOADS[name]
    size //= options.shrink
    turns = [
        [launch(side, ranks, name, size, steps, options.rounds) for side in sides]
        for _ in range(options.turns)
    ]
    ours, theirs = turns[0]
    if abs(ours["sum"] - theirs["sum"]) > 1e-4 * math.sqrt(theirs["squares"]):
        sys.exit(f"{name} on {ranks} ranks: the results differ: {ours} and {theirs}")
    times = [statistics.median(turn[side]["seconds"] for turn in turns) for side in (0, 1)]
    cells = [
        f"{name}, {size}",
        str(ranks),
        *(f"{1e3 * time / steps:.3f}" for time in times),
        f"{times[1] / times[0]:.2f}",
        *(f"{side['memory'] / 2**20:.0f}" for side in turns[-1]),
        *(f"{side['sent'] / steps:.0f}" for side in turns[-1]),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brook", type=Path, default=ROOT / "build/brook", help="the command")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--only", choices=WORKLOADS, help="one workload")
    parser.add_argument("--shrink", type=int, default=1, help="divide the sizes by this")
    parser.add_argument("--rounds", type=int, default=3, help="timed rounds in a launch")
    parser.add_argument("--turns", type=int, default=2, help="launches of each side")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sides = build_sides(options.brook, Path(folder))
        print(
            "| Workload | Ranks | Brook, ms a step | By hand | By hand / Brook "
            "| Brook, MiB a rank | By hand | Brook, bytes sent a step | By hand |\n"
            + "|---" * 9
            + "|"
        )
        for name in [options.only] if options.only else WORKLOADS:
            for ranks in options.ranks:
                print(compare(sides, name, ranks, options), flush=True)


if __name__ == "__main__":
    main()
