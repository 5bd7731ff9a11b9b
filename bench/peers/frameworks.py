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


@dataclass
class Framework:
    about: str
    xp: Any
    upload: Callable[[Array], Array]
    compile: Callable[[Function], Function]
    wait: Callable[[Array], object]
    # The ways to write a workload of the group "gathers", by name. The driver takes the fastest.
    gathers: Callable[[Job], dict[str, Function]] = lambda _: {}


def expression(gathers: Gathers, job: Job) -> Function:
    function: Function = getattr(gathers, job.name.replace("-", "_"))
    return function


def torch_gathers(torch: Any, device: str, job: Job) -> dict[str, Function]:
    def pad(u: Array, reach: int, wraps: bool) -> Array:
        mode = "circular" if wraps else "replicate"
        return torch.nn.functional.pad(u[None], [reach] * 2 * u.ndim, mode)[0]

    def written(method: str) -> Function:
        arange = functools.partial(torch.arange, device=device)
        gathers = Gathers(torch, method, pad, arange, lambda u: u.to(torch.uint8))
        step: Function = torch.compile(expression(gathers, job), dynamic=False, fullgraph=True)

        def loop(*fields: Array) -> Array:
            for _ in range(job.steps):
                fields = step(*fields)
            return fields[0]

        return loop if job.name in STEPPED else step

    def cudnn(image: Array, weights: Array) -> Array:
        padded = pad(image, job.steps, False)
        return torch.nn.functional.conv2d(padded[None], weights[None, None])

    if job.name == "convolution-2d":
        torch.backends.cudnn.allow_tf32 = False
        return {"conv2d": cudnn}
    if job.name in ("min-plus", "transposition"):
        return {"": written("")}
    return {method: written(method) for method in ("pad", "join", "index")}


def jax_gathers(jax: Any, job: Job) -> dict[str, Function]:
    def pad(u: Array, reach: int, wraps: bool) -> Array:
        return jax.numpy.pad(u, reach, "wrap" if wraps else "edge")

    def written(method: str, unroll: int = 1) -> Function:
        gathers = Gathers(jax.numpy, method, pad, jax.numpy.arange, lambda u: u.astype("uint8"))
        step = expression(gathers, job)

        def loop(*fields: Array) -> Array:
            return jax.lax.fori_loop(0, job.steps, lambda _, f: step(*f), fields, unroll=unroll)[0]

        compiled: Function = jax.jit(loop if job.name in STEPPED else step)
        return compiled

    def cudnn(image: Array, weights: Array) -> Array:
        padded = pad(image, job.steps, False)
        return jax.lax.conv(padded[None, None], weights[None, None], (1, 1), "VALID", "highest")

    if job.name == "convolution-2d":
        return {"conv": jax.jit(cudnn), "pad": written("pad")}
    if job.name in ("min-plus", "transposition"):
        return {"": written("")}
    unrolls = (1, 2, 8) if job.name in STEPPED else (1,)
    return {f"{m}-{n}": written(m, n) for m in ("pad", "join", "index") for n in unrolls}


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


def run(framework: Framework, variants: dict[str, Function], inputs: list[Array]) -> None:
    def work(function: Function) -> Array:
        result = function(*inputs)
        if result.ndim == 0:
            result.item()
        else:
            framework.wait(result)
        return result

    for array in inputs:
        framework.wait(array)
    result = repeat({name: functools.partial(work, f) for name, f in variants.items()})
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
            run(framework, {"": framework.compile(function)}, inputs)
        else:
            run(framework, framework.gathers(job), [framework.upload(x) for x in grid_inputs(job)])


if __name__ == "__main__":
    main()
