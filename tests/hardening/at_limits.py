"""The stage `limits`: gives the `brook` command a file at each stated limit, which must work, and
one just past it, which must be refused by name. Both have a cap on memory and on CPU time."""

import tempfile
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from running import Outcome, build, chosen, in_parallel, keep_log, print_row, run

MOST_BYTES = 2 << 30
SECONDS_AT_A_LIMIT, SECONDS_TO_REFUSE = 60, 10


@dataclass
class Limit:
    source: Callable[[int], str]
    at: int
    message: str
    command: str = "emit --target=cuda"


def kernel(body: str, name: str = "k") -> str:
    return f"kernel void {name}(int i<>, float x<>, out float r<>) {{ {body} }}\n"


def padded(size: int) -> str:
    return kernel("r = x;").ljust(size)


def expanded(megabytes: int) -> str:
    """A string of a little under 1 MiB, that many times."""
    text = "x" * ((1 << 20) - 1024)
    return f'#define S "{text}"\nconst char *s = {"S " * megabytes};\n' + kernel("r = x;")


def calls(depth: int, levels: int = 0, last_levels: int = 0) -> str:
    def helper(n: int, value: str, blocks: int) -> str:
        return f"kernel float f{n}(float x) {{ {'{' * blocks} return {value}; {'}' * blocks} }}\n"

    helpers = [helper(n, f"f{n + 1}(x)", levels) for n in range(1, depth)]
    return kernel("r = f1(x);") + "".join(helpers) + helper(depth, "x", last_levels)


def structs(depth: int) -> str:
    types = "".join(f"typedef struct {{ t{n} a; }} t{n + 1};\n" for n in range(depth))
    return f"typedef int t0;\n{types}" + kernel(f"t{depth} a;")


def parameters(count: int) -> str:
    names = [f"p{n}" for n in range(count - 1)]
    inputs = "".join(f"float {name}<>, " for name in names)
    return f"kernel void k({inputs}out float r<>) {{ r = {' + '.join(names)}; }}\n"


def record(scalars: int) -> str:
    return f"typedef struct {{ float a[{scalars}]; }} T;\n"


def tables(scalars: int) -> str:
    sizes = [min(1 << 20, scalars - done) for done in range(0, scalars, 1 << 20)]
    return kernel("".join(f"{{ const int t[{size}] = {{1}}; r += t[i]; }}" for size in sizes))


def inlined(thousands: int, name: str = "k") -> str:
    """That many thousand square roots, and a few reads and writes of variables, which count too."""
    roots = f"x = {'sqrt(' * 125}x{')' * 125};" * 8
    helper = f"kernel float {name}_step(float x) {{ {roots} return x; }}\n"
    return helper + kernel("r = x;" + f"r = {name}_step(r);" * thousands, name)


def on_host(statements: str) -> str:
    return f"int main(void) {{ {statements} }}\n"


def array_of_rank(rank: int) -> str:
    made = f'br_array_zeros(streamContext(), "int", {rank}, (int64_t[]){{1, 2, 1, 2, 1}})'
    report = "if (br_array_sync(a)) { puts(br_last_error()); return 1; }"
    headers = "#include <brook/array.h>\n#include <stdio.h>\n"
    return headers + on_host(f"br_array *a = {made}; {report}")


# Some counts are less than the stated ones by what encloses the repeated part. On the host a bare
# block is half a level.
LIMITS = {
    "source bytes": Limit(padded, 16 << 20, "larger than the limit"),
    "MiB after preprocessing": Limit(expanded, 64, "expands to more than the limit"),
    "nested parentheses": Limit(lambda n: kernel(f"r = {'(' * n}x{')' * n};"), 197, "200 levels"),
    "nested blocks": Limit(lambda n: kernel("{" * n + "}" * n), 200, "200 levels"),
    "nested loops": Limit(
        lambda n: kernel("for (int j = 0; j < i; j++) " * n + "r++;"), 197, "200 levels"
    ),
    "nested blocks in helpers": Limit(lambda n: calls(4, 150, n), 39, "helpers are expanded"),
    "nested blocks on the host": Limit(lambda n: on_host("{" * n + "}" * n), 2000, "nested", "run"),
    "nested calls": Limit(calls, 100, "more than 100 deep"),
    "nested structs": Limit(structs, 32, "more than 32 deep"),
    "parameters": Limit(parameters, 256, "at most 256 parameters"),
    "scalars in an element": Limit(
        lambda n: record(n) + "kernel void k(T x<>, out T r<>) { r = x; }", 1024, "1024"
    ),
    "scalars in a struct": Limit(lambda n: record(n) + kernel("r = sizeof(T);"), 65536, "65536"),
    "scalars in an array": Limit(
        lambda n: kernel(f"const int t[{n}] = {{1}}; r = t[i];"), 1 << 20, "1048576"
    ),
    "scalars of constant data": Limit(tables, 1 << 22, "constant data passes the limit"),
    "floats in local arrays": Limit(
        lambda n: kernel(f"float a[{n}]; a[i] = x; r = a[0];"), 65536, "256 KiB"
    ),
    "shared floats": Limit(
        lambda n: (
            f"__global__ void k(float *p) {{ __shared__ float s[{n}]; s[1] = 1; *p = s[1]; }}"
        ),
        12288,
        "limit is 49152",
    ),
    "thousand operations in a kernel": Limit(inlined, 490, "500000 operations"),
    "thousand operations in a file": Limit(
        lambda n: "".join(inlined(min(400, n - at), f"k{at}") for at in range(0, n, 400)),
        1960,
        "2000000",
        "compile -o made",
    ),
    "rank of a gather": Limit(
        lambda n: f"kernel void k(int g{'[]' * n}, out int r<>) {{ r = g{'[0]' * n}; }}", 4, "4"
    ),
    "rank of a stream": Limit(
        lambda n: on_host(f"float s<{', '.join('2' * n)}>; streamSync(s);"), 4, "4", "run"
    ),
    "rank of an array": Limit(array_of_rank, 4, "4", "run"),
    "bytes of a stream": Limit(
        lambda n: on_host(f"char s<{n}>; return streamCount(s) != {n};"), 1 << 50, "2^50", "run"
    ),
}


def attempt(brook: Path, limit: Limit, size: int) -> Outcome:
    seconds = SECONDS_AT_A_LIMIT if size <= limit.at else SECONDS_TO_REFUSE
    caps = ["prlimit", f"--as={MOST_BYTES}", f"--cpu={seconds}", "--core=0"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input.br").write_text(limit.source(size))
        command = [*caps, str(brook), *limit.command.split(), "input.br"]
        return run(command, Path(folder), BROOK_DEVICE="check", BROOK_CACHE_DIR=folder)


def run_stage(options: Namespace) -> int:
    brook = build(options, options.build, ["brook"]) / "brook"
    names = chosen(options, LIMITS)

    def try_both(name: str) -> list[Outcome]:
        return [attempt(brook, LIMITS[name], LIMITS[name].at + more) for more in (0, 1)]

    print_row("limit", "CPU ms at it", "past it")
    failures = 0
    for name, (at, past) in zip(names, in_parallel(options, try_both, names), strict=True):
        print_row(name, at.cpu_seconds * 1000, past.cpu_seconds * 1000)
        if at.status != 0 or past.status != 1 or LIMITS[name].message not in past.output:
            logs = (f"status {side.status}\n{side.output[:1000]}\n" for side in (at, past))
            keep_log(options, f"limit {name}", "".join(logs))
            failures += 1
    return failures
