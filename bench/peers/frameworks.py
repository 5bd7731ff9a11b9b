"""The torch.compile, JAX and CuPy sides of the benchmark: frameworks.py NAME DEVICE."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from expressions import Array, Function, Gathers, stream_expressions
from protocol import Job, jobs, repeat, report, shared_input

STEPPED = ("heat", "heat-3d", "wave", "life")

# Where another way to read a neighbour was faster than "index", on an H100.
TORCH_METHODS = {"life": "roll", "image": "pad"}
JAX_METHODS = {"convolution-2d": "pad"}


@dataclass
class Framework:
    about: str
    xp: Any
    upload: Callable[[Array], Array]
    compile: Callable[[Function], Function]
    wait: Callable[[Array], object]
    gathers: Callable[[Job], Function] | None = None


def torch_gathers(torch: Any, device: str, job: Job) -> Function:
    def pad(u: Array, reach: int) -> Array:
        return torch.nn.functional.pad(u[None], [reach] * 2 * u.ndim, "replicate")[0]

    arange = functools.partial(torch.arange, device=device)
    method = TORCH_METHODS.get(job.name, "index")
    gathers = Gathers(torch, method, pad, arange, lambda u: u.to(torch.uint8))
    step: Function = torch.compile(gathers.find(job.name), dynamic=False, fullgraph=True)

    def loop(*fields: Array) -> Array:
        for _ in range(job.steps):
            fields = step(*fields)
        return fields[0]

    return loop if job.name in STEPPED else step


def jax_gathers(jax: Any, job: Job) -> Function:
    xp, method = jax.numpy, JAX_METHODS.get(job.name, "index")
    pad = functools.partial(xp.pad, mode="edge")
    step = Gathers(xp, method, pad, xp.arange, lambda u: u.astype("uint8")).find(job.name)

    def loop(*fields: Array) -> Array:
        # With one step in the body, XLA copies the fields each time, which halves its speed.
        return jax.lax.fori_loop(0, job.steps, lambda _, f: step(*f), fields, unroll=2)[0]

    compiled: Function = jax.jit(loop if job.name in STEPPED else step)
    return compiled


def open_torch(device: str) -> Framework:
    import torch
    import torch._inductor.compile_fx  # Importing the compiler is no part of a first call.

    return Framework(
        f"torch.compile {torch.__version__}",
        torch,
        lambda values: torch.from_numpy(values).to(device),
        functools.partial(torch.compile, dynamic=False, fullgraph=True),
        lambda _: torch.cuda.synchronize() if device == "cuda" else None,
        functools.partial(torch_gathers, torch, device),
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
        functools.partial(jax_gathers, jax),
    )


def open_cupy(_device: str) -> Framework:
    import cupy

    stream = cupy.cuda.get_current_stream()
    return Framework(
        f"CuPy {cupy.__version__}", cupy, cupy.asarray, lambda f: f, lambda _: stream.synchronize()
    )


def grid_inputs(job: Job) -> list[Array]:
    def first(values: Array) -> Array:
        return values[: job.count].reshape(job.shape)

    x, y, taps = shared_input(0), shared_input(1), 2 * job.steps + 1
    if job.name == "life":
        return [first(shared_input(2, "uint8")) & 1]
    if job.name == "image":
        return [first(shared_input(2, "int32"))]
    if job.name == "convolution-2d":
        return [first(x), y[: taps * taps].reshape(taps, taps)]
    return [first(x), first(y)] if job.name in ("wave", "min-plus") else [first(x)]


def run(framework: Framework, function: Function, inputs: list[Array]) -> None:
    def work() -> Array:
        result = function(*inputs)
        if result.ndim == 0:
            result.item()
        else:
            framework.wait(result)
        return result

    for array in inputs:
        framework.wait(array)
    result = repeat(work)
    values = result.reshape(-1) * 1.0  # torch has no mean of bytes.
    report(values.mean().item(), values)


def main() -> None:
    name, device = sys.argv[1:]
    framework = {"torch": open_torch, "jax": open_jax, "cupy": open_cupy}[name](device)
    streams = stream_expressions(framework.xp)

    @functools.lru_cache(maxsize=2)
    def on_device(which: int, count: int) -> Array:
        return framework.upload(shared_input(which)[:count])

    for job in jobs(framework.about):
        if function := streams.get(job.name):
            arity = len(inspect.signature(function).parameters)
            inputs = [on_device(i, job.count) for i in range(arity)]
            run(framework, framework.compile(function), inputs)
        else:
            assert framework.gathers
            run(framework, framework.gathers(job), [framework.upload(x) for x in grid_inputs(job)])


if __name__ == "__main__":
    main()
