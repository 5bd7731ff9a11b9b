"""NumPy's sort, and the product of the OpenBLAS that NumPy loads: numpy_side.py NAME."""

import ctypes
import functools
import os
import sys
from pathlib import Path

import numpy as np
from protocol import Job, jobs, repeat, replies, report, shared_input

PRIME = 65521  # As report_words in worker.c.
TRANSPOSE_A, TRANSPOSE_B = 1, 2  # As in gathers.h.
AVX512_CORES = ("skylakex", "cooperlake", "sapphirerapids")
AVX2_CORES = ("haswell", "zen")


def sort(job: Job) -> None:
    unsorted = shared_input(2, "uint32")[: job.count]
    keys = np.empty_like(unsorted)
    repeat(keys.sort, functools.partial(np.copyto, keys, unsorted))
    keys %= PRIME
    report(keys.mean(), keys)


def multiply(job: Job) -> None:
    a, b = (shared_input(i)[: job.count].reshape(job.shape).copy() for i in (0, 1))
    c = np.empty_like(a)
    a, b = a.T if job.steps & TRANSPOSE_A else a, b.T if job.steps & TRANSPOSE_B else b
    repeat(lambda: np.matmul(a, b, out=c))
    report(c.mean(dtype="float64"), c.reshape(-1))


def ask_openblas(name: str, result: type) -> str:
    """Wheels put a prefix and a suffix on its functions."""
    files = [word for word in Path("/proc/self/maps").read_text().split() if "openblas" in word]
    for library in map(ctypes.CDLL, dict.fromkeys(files)):
        for symbol in (f"{a}openblas_{name}{b}" for a in ("", "scipy_") for b in ("", "64_")):
            if function := getattr(library, symbol, None):
                function.restype = result
                value = function()
                return value.decode() if isinstance(value, bytes) else str(value)
    print(f"absent: NumPy {np.__version__} does not use OpenBLAS", file=replies)
    sys.exit()


def describe_openblas() -> str:
    """On a processor that it does not know, OpenBLAS falls back to kernels far too slow."""
    core = ask_openblas("get_corename", ctypes.c_char_p)
    flags = Path("/proc/cpuinfo").read_text().split()
    fitting = AVX512_CORES if "avx512vl" in flags else AVX2_CORES if "avx2" in flags else ()
    if fitting and core.lower() not in fitting and "OPENBLAS_CORETYPE" not in os.environ:
        os.environ["OPENBLAS_CORETYPE"] = fitting[0]
        os.dup2(replies.fileno(), 1)
        os.execv(sys.executable, [sys.executable, *sys.argv])
    version = " ".join(ask_openblas("get_config", ctypes.c_char_p).split()[:2])
    return f"{version}, {core} kernels, {ask_openblas('get_num_threads', ctypes.c_int)} threads"


def main() -> None:
    is_blas = sys.argv[1] == "openblas"
    for job in jobs(describe_openblas() if is_blas else f"NumPy {np.__version__}, on one thread"):
        (multiply if is_blas else sort)(job)


if __name__ == "__main__":
    main()
