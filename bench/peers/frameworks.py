"""The torch.compile, JAX and CuPy sides of the benchmark: frameworks.py NAME DEVICE.

A workload is one array expression over `xp`, the framework's NumPy-like namespace.
"""

import functools
import inspect
import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np

Array = Any
Function = Callable[..., Array]
REPORTED_VALUES = 1024


def workloads(xp: Any) -> dict[str, Function]:
    def saxpy(x: Array, y: Array) -> Array:
        return 2.5 * x + y

    def chain(x: Array) -> Array:
        return xp.sin(x) * 2 + 1

    def normal_cdf(d: Array) -> Array:
        k = 1 / (1 + 0.2316419 * xp.abs(d))
        inner = 1.781477937 + k * (-1.821255978 + k * 1.330274429)
        series = k * (0.31938153 + k * (-0.356563782 + k * inner))
        tail = 0.39894228 * xp.exp(-0.5 * d * d) * series
        return xp.where(d > 0, 1 - tail, tail)

    def black_scholes(spot: Array, strike: Array) -> Array:
        rate, volatility, years = 0.02, 0.3, 2.0
        spread = volatility * math.sqrt(years)
        d = (xp.log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread
        return spot * normal_cdf(d) - strike * math.exp(-rate * years) * normal_cdf(d - spread)

    def distance(x: Array, y: Array) -> Array:
        difference = x - y
        return (difference * difference).sum()

    return {"saxpy": saxpy, "chain": chain, "black-scholes": black_scholes, "distance": distance}


@dataclass
class Framework:
    about: str
    xp: Any
    upload: Callable[[Array], Array]
    compile: Callable[[Function], Function]
    wait: Callable[[Array], object]


def open_torch(device: str) -> Framework:
    import torch
    import torch._inductor.compile_fx  # Importing the compiler is no part of a first call.

    return Framework(
        f"torch.compile {torch.__version__}",
        torch,
        lambda values: torch.from_numpy(values).to(device),
        functools.partial(torch.compile, dynamic=False, fullgraph=True),
        lambda _: torch.cuda.synchronize() if device == "cuda" else None,
    )


def open_jax(device: str) -> Framework:
    import jax

    target = jax.devices(device)[0]  # Raises, where JAX would quietly fall back to the CPU.
    return Framework(
        f"JAX {jax.__version__}",
        jax.numpy,
        lambda values: jax.device_put(values, target),
        jax.jit,
        lambda result: result.block_until_ready(),
    )


def open_cupy(_device: str) -> Framework:
    import cupy

    stream = cupy.cuda.get_current_stream()
    return Framework(
        f"CuPy {cupy.__version__}", cupy, cupy.asarray, lambda f: f, lambda _: stream.synchronize()
    )


def run_workload(
    framework: Framework, function: Function, inputs: list[Array], out: TextIO
) -> None:
    compiled = framework.compile(function)
    result: Array = None
    print(file=out)
    while (command := input().split())[0] == "run":
        samples = []
        for _ in range(int(command[1])):
            result = None  # Lets the framework use its memory again.
            start = time.perf_counter()
            result = compiled(*inputs)
            if result.ndim == 0:
                result.item()
            else:
                framework.wait(result)
            samples.append(time.perf_counter() - start)
        print(*samples, file=out)
    values = result.reshape(-1)
    stride = len(values) // REPORTED_VALUES | 1
    print(values.mean().item(), *values[::stride].tolist(), file=out)


def main() -> None:
    # Replies get a descriptor of their own, since libraries also print.
    out = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    name, device = sys.argv[1:]
    framework = {"torch": open_torch, "jax": open_jax, "cupy": open_cupy}[name](device)
    data = np.asarray(np.memmap(os.environ["BENCH_DATA"], np.float32, "r")).reshape(3, -1)

    @functools.lru_cache(maxsize=2)
    def on_device(which: int, count: int) -> Array:
        array = framework.upload(data[which, :count])
        framework.wait(array)
        return array

    functions = workloads(framework.xp)
    print(framework.about, file=out)
    for line in sys.stdin:
        _, workload, count, _ = line.split()
        function = functions[workload]
        arity = len(inspect.signature(function).parameters)
        run_workload(framework, function, [on_device(i, int(count)) for i in range(arity)], out)


if __name__ == "__main__":
    main()
