"""Builds the peers, and says how to start each side of the benchmark."""

import hashlib
import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from rows import BASELINE, ON_CUDA, PLAIN, PLAIN_C, TILED

BENCH = Path(__file__).resolve().parent
PEERS = BENCH / "peers"
BLOCKS = BENCH / "blocks"
WORKER = BENCH / "worker.c"
BLOCK_SOURCES = [BLOCKS / "kernels.cu", BLOCKS / "launch.c"]
# The sources of each peer that nvcc can build for another machine, and its libraries.
CUDA_PEERS = {
    "cuda": (["cuda.cu", "cub.cu"], []),
    PLAIN: (["plain.cu"], []),
    TILED: (["tiled.cu"], []),
    "cublas": (["cublas.cu"], ["-lcublas"]),
}
NATIVE_PEERS = [*CUDA_PEERS, "c", PLAIN_C, "ispc", "nvcc", "pocl"]  # Builder has their methods.

# Each ISPC target, and the processor flag that it needs.
ISPC_TARGETS = {
    "avx512skx-i32x8": "avx512vl",
    "avx512skx-i32x16": "avx512vl",
    "avx512skx-i16x32": "avx512vl",
    "avx512skx-i8x64": "avx512vl",
    "avx2-i32x8": "avx2",
    "avx2-i32x16": "avx2",
    "sse4-i32x8": "sse4_2",
    "neon-i32x4": "asimd",
    "neon-i32x8": "asimd",
}

# A thread that keeps its core keeps its cache.
OPENMP_SETTINGS = {"OMP_PROC_BIND": "spread"}
FRAMEWORK_SETTINGS = {
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",  # Its pool of compilers takes seconds to start.
}


class Absent(Exception):
    """The side is not installed, or lacks what a workload needs."""


class Failure(Exception):
    """The side is installed, but does not build, run or agree."""


@dataclass(frozen=True)
class Side:
    command: Sequence[str | Path]
    settings: dict[str, str] = field(default_factory=dict)
    variants: Sequence[str] = ("",)


def last_error(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.lower()]
    return (errors or lines or ["no message"])[-1][:300]


def execute(command: Sequence[str | Path], settings: dict[str, str] | None = None) -> str:
    environment = {**os.environ, **(settings or {})}
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    except OSError as error:
        raise Failure(str(error)) from error
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name}: {last_error(done.stdout + done.stderr)}")
    return done.stdout


def find_tool(variable: str, default: str) -> list[str]:
    command = shlex.split(os.environ.get(variable) or default)
    if not shutil.which(command[0]):
        raise Absent(f"'{command[0]}' was not found; put it on PATH or set {variable}")
    return command


def processor_facts() -> dict[str, str]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}


@cache
def listed_devices(programs: Path) -> dict[str, Any]:
    listing = json.loads(execute([programs.parent / "brook", "devices", "--json"]))
    return {device["name"].removesuffix(":0"): device for device in listing["devices"]}


def runnable_ispc_targets() -> list[str]:
    facts = processor_facts()
    flags = facts.get("flags", facts.get("Features", "")).split()
    targets = [target for target, flag in ISPC_TARGETS.items() if flag in flags]
    return [target for target in targets if not target.startswith("sse")] or targets


def fingerprint(files: Sequence[Path], *words: object) -> str:
    content = b"".join(file.read_bytes() for file in files) + repr(words).encode()
    return hashlib.sha256(content).hexdigest()[:12]


def build_once(output: Path, command: Sequence[str | Path]) -> Path:
    """Runs a compiler unless `output`, whose name holds a fingerprint, is already there."""
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        partial = output.with_name(f"partial-{output.name}")
        execute([*command, "-o", partial])
        partial.rename(output)
    return output


@dataclass
class Builder:
    programs: Path  # Where CMake put Brook's own programs; the peers join them.
    portable: Path  # For what does not depend on this machine.
    ispc_targets: list[str]
    cuda_arch: str

    def native(
        self, compiler: list[str], sources: list[Path], *flags: str, portable: bool = False
    ) -> Path:
        command: list[str | Path] = [*compiler, "-O3", "-D_GNU_SOURCE", *sources, WORKER, *flags]
        files = [*sources, WORKER, *sorted(BENCH.rglob("*.h")), *sorted(BENCH.rglob("*.cuh"))]
        if portable:
            name = f"{sources[0].stem}-{fingerprint(files, flags)}"
            return build_once(self.portable / name, command)
        key = fingerprint(files, command, processor_facts().get("model name"))
        return build_once(self.programs / "peers" / f"{sources[0].stem}-{key}", command)

    def threaded(self, names: list[str], *options: str) -> Path:
        sources = [PEERS / name for name in (*names, "arrays.c")]
        flags = ["-march=native", "-fopenmp", *options, "-lm", "-ldl"]
        return self.native(find_tool("CC", "cc"), sources, *flags)

    def c(self) -> Side:
        sources = ["openmp.c", "operations.c", "pieces.c", "answers.c"]
        return Side([self.threaded(sources)], OPENMP_SETTINGS)

    def c_plain(self) -> Side:
        return Side([self.threaded(["plain.c"], "-fno-math-errno")], OPENMP_SETTINGS)

    def ispc_library(self, target: str) -> Path:
        source = PEERS / "kernels.ispc"
        name = f"{target}-{fingerprint([source])}"
        code = self.portable / f"{name}.o"
        if not code.exists():
            ispc = find_tool("ISPC", "ispc")
            build_once(code, [*ispc, "-O3", "--pic", "--woff", f"--target={target}", source])
        library = self.programs / "peers" / f"{name}-{fingerprint([code])}.so"
        return build_once(library, [*find_tool("CC", "cc"), "-shared", code, "-lm"])

    def ispc(self) -> Side:
        with ThreadPoolExecutor() as pool:
            builds = {name: pool.submit(self.ispc_library, name) for name in self.ispc_targets}
        errors = {name: error for name, build in builds.items() if (error := build.exception())}
        if len(errors) == len(builds):
            raise next(iter(errors.values()), Absent("ISPC has no target for this processor"))
        for name, error in errors.items():
            print(f"ISPC's target {name} is left out: {error}")
        libraries = {name: build.result() for name, build in builds.items() if name not in errors}
        command = [self.threaded(["ispc_threads.c", "operations.c"]), *libraries.values()]
        return Side(command, OPENMP_SETTINGS, list(libraries))

    def cuda(self, name: str) -> Side:
        # With no GPU in sight, nvcc takes `native` as its default architecture.
        files, libraries = CUDA_PEERS[name]
        nvcc, sources = find_tool("NVCC", "nvcc"), [PEERS / file for file in files]
        flags = ["-std=c++17", f"-arch={self.cuda_arch}", *libraries]
        try:
            return Side([self.native(nvcc, sources, *flags, portable=self.cuda_arch != "native")])
        except Failure as error:
            if "cublas_v2.h" in str(error):
                raise Absent("cuBLAS's headers were not found") from error
            raise

    def nvcc(self) -> Side:
        return Side([self.native(find_tool("NVCC", "nvcc"), BLOCK_SOURCES, "-arch=native")])

    def pocl(self) -> Side:
        compiler = find_tool("CC", "cc")
        try:
            execute([*compiler, "-E", "-include", "CL/cl.h", "-x", "c", os.devnull])
        except Failure as error:
            raise Absent("OpenCL's headers were not found") from error
        program = self.native(compiler, [BLOCKS / "opencl.c", BLOCKS / "launch.c"], "-lOpenCL")
        return Side([program, BLOCKS], {"POCL_AFFINITY": "1"})

    def brook_blocks(self, device: str) -> Side:
        program = self.programs / "bench_blocks"
        execute([self.programs.parent / "brook", "build", "-D_GNU_SOURCE", *BLOCK_SOURCES, WORKER,
                 "-o", program])  # fmt: skip
        return Side([program], {"BROOK_DEVICE": device})

    def side(self, name: str, device: str = "", group: str = "") -> Side:
        if name in CUDA_PEERS:
            return self.cuda(name)
        if name in NATIVE_PEERS:
            build: Callable[[], Side] = getattr(self, name.replace("-", "_"))
            return build()
        if name == "brook" and group == "blocks":
            return self.brook_blocks(device)
        if name == "glsl":
            return Side([self.programs / "bench_glsl"], variants=("1x", "2x", "4x"))
        if name == ON_CUDA:
            if reason := listed_devices(self.programs)["cuda"]["reason"]:
                raise Absent(reason)
            return self.side("brook", "cuda")
        if name in ("brook", BASELINE):
            return Side([self.programs / "bench_workloads"], {"BROOK_DEVICE": device})
        package = "numpy" if name == "openblas" else name
        if not importlib.util.find_spec(package):
            raise Absent(f"{sys.executable} has no package {package}")
        if package == "numpy":
            return Side([sys.executable, PEERS / "numpy_side.py", name])
        return Side([sys.executable, PEERS / "frameworks.py", name, device], FRAMEWORK_SETTINGS)
