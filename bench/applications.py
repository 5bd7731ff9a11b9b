"""Runs the applications of examples/ at full size, and prints their checks and ratios as a table.

Each runs twice, and the first run only fills the kernel cache. A ratio is the time of plain C on
one thread over Brook's. The exit status is 1 if a check fails, and does not depend on speed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FULL_SIZES = {
    "raytracer": "--width 1920 --height 1080 --grid 3",
    "automata": "--width 4096 --height 4096 --generations 512",
    "mjpeg": "--width 3840 --height 2160 --frames 50",
    "nonce": "--count 16777216",
    "fft": "--length 16777216",
    "cg": "--size 128",
    "molecules": "--size 24 --steps 200",
    "cloth": "--size 512 --seconds 0.5",
    "fluid": "--size 2048 --steps 960",
}
LABEL_WIDTH = 11  # of a line of examples/common/report.c


@dataclass
class Run:
    status: int
    report: str

    def lines(self, label: str) -> list[str]:
        start = label.ljust(LABEL_WIDTH)
        return [line[LABEL_WIDTH:] for line in self.report.splitlines() if line.startswith(start)]

    def figure(self, label: str) -> str:
        return "".join(line.split()[0].rstrip(",") for line in self.lines(label))

    @property
    def passed(self) -> bool:
        return self.status == 0 and bool(self.lines("check"))


def run(program: Path, arguments: list[str], device: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [program, *arguments],
            cwd=folder,
            env={**os.environ, "BROOK_DEVICE": device},
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
    return Run(done.returncode, done.stdout)


def table_row(name: str, arguments: list[str], result: Run) -> str:
    checks = f"{len(result.lines('check'))} passed" if result.passed else "FAILED"
    times = [result.figure(label) for label in ("Brook", "plain C", "ratio")]
    if any("with compiling" in line for line in result.lines("Brook")):
        times[0] += ", with compiling"
    return "| " + " | ".join([" ".join([name, *arguments]), checks, *times]) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(FULL_SIZES)}")
    parser.add_argument("--device", default="cpu", help="as for BROOK_DEVICE (default: cpu)")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--small", action="store_true", help="use the programs' default sizes")
    parser.add_argument("--once", action="store_true", help="the kernel cache is filled already")
    options = parser.parse_args()
    programs = {
        name: options.build.resolve() / "examples" / f"example_{name}"
        for name in options.names or FULL_SIZES
    }
    for name, program in programs.items():
        if name not in FULL_SIZES:
            parser.error(f"there is no application '{name}'")
        if not program.exists():
            parser.error(f"{program} is missing: cmake --build {options.build} -t applications")

    table = [
        f"| Application on `{options.device}` | Checks | Brook, ms | Plain C, ms | Ratio |",
        "|---|---|---|---|---|",
    ]
    all_passed = True
    for name, program in programs.items():
        arguments = [] if options.small else FULL_SIZES[name].split()
        print("===", name, *arguments, flush=True)
        result = run(program, arguments, options.device)
        if result.passed and not options.once:
            result = run(program, arguments, options.device)
        print(result.report, flush=True)
        table.append(table_row(name, arguments, result))
        all_passed &= result.passed
    print(*table, sep="\n")
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
