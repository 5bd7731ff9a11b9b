"""NumPy's side of the benchmark, which only sorts. NumPy does that on one thread."""

import os
import sys
import time

import numpy as np

REPORTED_VALUES = 1024
PRIME = 65521  # As report_words in worker.c.


def main() -> None:
    words = np.asarray(np.memmap(os.environ["BENCH_DATA"], np.uint32, "r")).reshape(3, -1)[2]
    print(f"NumPy {np.__version__}, on one thread", flush=True)
    for line in sys.stdin:
        unsorted = words[: int(line.split()[2])]
        keys = np.empty_like(unsorted)
        print(flush=True)
        while (command := input().split())[0] == "run":
            samples = []
            for _ in range(int(command[1])):
                keys[:] = unsorted
                start = time.perf_counter()
                keys.sort()
                samples.append(time.perf_counter() - start)
            print(*samples, flush=True)
        keys %= PRIME
        stride = len(keys) // REPORTED_VALUES | 1
        print(f"{keys.mean():.9g}", *keys[::stride].tolist(), flush=True)


if __name__ == "__main__":
    main()
