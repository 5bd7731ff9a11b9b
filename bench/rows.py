"""The rows of the benchmark: each workload with its size, its peers and its goals."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Goal:
    """Limits for the time of the fastest of `peers` over Brook's time."""

    peers: tuple[str, ...]
    must: float
    aim: float | None = None


@dataclass(frozen=True)
class Row:
    name: str
    count: int
    peers: tuple[str, ...]
    goals: tuple[Goal, ...] = ()
    steps: int = 0
    place: str = ""
    group: str = "streams"
    floats_per_element: int = 1
    tolerance: float = 1e-4
    cold: str = ""  # If set, this workload is timed once in each of several fresh processes.
    detail: str = ""  # Tells apart the rows of one workload.
    is_matrix: bool = False  # If set, `steps` is the number of columns.
    baseline: tuple[str, int] | None = None  # The workload and steps of the peer "baseline".
    checker: str = ""  # A peer that gives its result, and is not timed.
    shape: tuple[int, ...] = ()  # Of a grid, from the slowest axis on.

    def shrunk(self, factor: int) -> "Row":
        if self.shape:
            halvings = math.ceil(math.log2(factor) / len(self.shape))
            shape = tuple(max(extent >> halvings, 16) | extent % 2 for extent in self.shape)
            return replace(self, count=math.prod(shape), shape=shape)
        if self.is_matrix:
            rows, columns = self.count // self.steps, self.steps
            while factor > 1:
                rows, columns = (rows // 2, columns) if rows > columns else (rows, columns // 2)
                factor //= 2
            return replace(self, count=rows * columns, steps=columns)
        return replace(self, count=max(self.count // factor, min(self.count, 4096)))


def gpu_row(name: str, peers: tuple[str, ...], must: float, aim: float) -> Row:
    return Row(name, 2**28, peers, (Goal(peers[:1], must, aim),))


PLAIN, PLAIN_C, TILED = "cuda-plain", "c-plain", "cuda-tiled"
FRAMEWORKS = ("torch", "jax", "cupy")
GPU_ROWS = [
    gpu_row("saxpy", ("cuda", "torch", "cupy"), 0.97, 1.0),
    gpu_row("chain", (*FRAMEWORKS, "cuda"), 0.97, 1.07),
    gpu_row("black-scholes", (*FRAMEWORKS, "cuda"), 0.9, 1.1),
    gpu_row("sum", ("cuda",), 0.95, 1.0),
    gpu_row("distance", (*FRAMEWORKS, "cuda"), 0.97, 1.05),
    replace(gpu_row("round-trip", (PLAIN,), 2.0, 4.5), count=5 * 10**7),
    replace(gpu_row("calls", ("cuda",), 2.0, 10), count=1024, steps=1000),
    replace(gpu_row("first-call", ("jax", "torch"), 1.0, 2.0), count=2**24, cold="chain"),
]

ON_CUDA = "brook-cuda"
GL_ROWS = [
    Row(name, 2**28, ("glsl", ON_CUDA), (Goal(("glsl",), 0.9),))
    for name in ("saxpy", "chain", "sum")
]

NATIVE = ("c", "ispc")
STREAMING = (Goal(NATIVE, 0.95, 1.3),)
FUSING = (Goal(("c",), 2, 4),)
COMPUTING = (Goal(("ispc",), 0.85, 1.25), Goal(("c",), 4, 10))
IN, OUT = "in cache", "out of cache"

# Rounding decides when a point near the set's edge escapes, so a few pixels differ by much.
MANDELBROT = Row("mandelbrot", 2**20, NATIVE, COMPUTING, steps=256, place=IN, tolerance=1e-2)
N_BODY = Row("n-body", 4096, NATIVE, COMPUTING, steps=4096, place=IN, floats_per_element=4)

CPU_ROWS = [
    Row("saxpy", 2**20, NATIVE, place=IN),
    Row("saxpy", 2**28, NATIVE, STREAMING, place=OUT),
    Row("chain", 2**20, NATIVE, place=IN),
    Row("chain", 2**28, NATIVE, FUSING, place=OUT),
    Row("black-scholes", 2**20, NATIVE, COMPUTING, place=IN),
    Row("black-scholes", 2**28, NATIVE, COMPUTING, place=OUT),
    Row("sum", 2**20, NATIVE, place=IN),
    Row("sum", 2**28, NATIVE, STREAMING, place=OUT),
    Row("distance", 2**20, NATIVE, place=IN),
    Row("distance", 2**28, NATIVE, FUSING, place=OUT),
    MANDELBROT,
    replace(MANDELBROT, count=2**27, steps=32, place=OUT),
    N_BODY,
    replace(N_BODY, count=2**25, steps=32, place=OUT),
]

SCALING = replace(MANDELBROT, count=2**22, peers=())

# The powers of two that give each block workload's size on cuda and on cpu.
BLOCK_SIZES = {
    "vector-add": (26, 24),
    "grid-stride": (26, 24),
    "transpose": (26, 24),
    "product-naive": (22, 18),
    "product-tiled": (22, 18),
    "reduce-tree": (26, 22),
    "reduce-shuffle": (26, 22),
    "block-scan": (26, 22),
    "histogram": (26, 22),
    "convolution": (26, 22),
    "stencil": (26, 24),
    "n-body-tiled": (16, 12),
}


def block_rows(column: int, goal: Goal) -> list[Row]:
    return [
        Row(name, 2 ** sizes[column], goal.peers, (goal,), group="blocks",
            floats_per_element=4 if name == "n-body-tiled" else 1)
        for name, sizes in BLOCK_SIZES.items()
    ]  # fmt: skip


def operation(name: str, power: int, goal: Goal, place: str = "") -> Row:
    """Only a scan rounds, so the other results must be equal."""
    bins = {"key-histogram": 256, "scatter-add": 2**20}.get(name, 0)
    goals = () if place == IN else (goal,)
    tolerance = 1e-4 if name == "scan" else 0
    return Row(name, 2**power, goal.peers, goals, bins, place, "operations", tolerance=tolerance)


def one_key(row: Row) -> Row:
    """The scatter with every index equal, beside Brook's own time on random indices."""
    peers, baseline = (BASELINE, *row.peers), (row.name, row.steps)
    return replace(row, peers=peers, goals=(), steps=1, detail="one key", baseline=baseline)


def beside_whole_sum(name: str, count: int, goals: tuple[Goal, ...] = ()) -> Row:
    return Row(
        name, count, (BASELINE, "c"), goals, group="operations", baseline=("sum", 0), checker="c"
    )


BASELINE = "baseline"
SHAPES = [(2**14, 2**14), (2**24, 16), (16, 2**24), (10007, 26821)]
PARTIAL_REDUCTIONS = [
    replace(beside_whole_sum(name, rows * columns, (Goal((BASELINE,), 0.8),)),
            steps=columns, is_matrix=True)
    for name in ("row-sums", "column-sums")
    for rows, columns in SHAPES
] + [beside_whole_sum("sum-min-max", 2**28)]  # fmt: skip

CUB = ("cuda",)
GPU_HISTOGRAM = operation("key-histogram", 28, Goal(CUB, 1.0, 1.6))
GPU_SCATTER_ADD = operation("scatter-add", 28, Goal(CUB, 0.95, 1.5))
GPU_OPERATIONS = [
    operation("scan", 28, Goal(CUB, 0.85, 1.15)),
    operation("filter", 28, Goal(CUB, 0.85, 1.2)),
    operation("sort", 28, Goal(CUB, 0.7, 1.1)),
    GPU_HISTOGRAM,
    one_key(GPU_HISTOGRAM),
    GPU_SCATTER_ADD,
    one_key(replace(GPU_SCATTER_ADD, count=2**26)),  # Atomics on one address are that slow.
    *PARTIAL_REDUCTIONS,
]

NUMPY = Goal(("numpy",), 1.0, 2.0)
CPU_SCATTER_ADD = operation("scatter-add", 27, Goal(("c",), 0.95), OUT)
CPU_OPERATIONS = [
    *(
        operation(name, power, STREAMING[0], place)
        for name in ("scan", "filter", "key-histogram")
        for power, place in ((20, IN), (28, OUT))
    ),
    one_key(operation("key-histogram", 28, STREAMING[0], OUT)),
    CPU_SCATTER_ADD,
    one_key(CPU_SCATTER_ADD),
    replace(operation("sort", 20, NUMPY, IN), goals=(NUMPY,)),
    operation("sort", 26, NUMPY, OUT),
    *(replace(row, place=OUT) for row in PARTIAL_REDUCTIONS),
]


def grid(name: str, shape: tuple[int, ...], steps: int = 0, tolerance: float = 1e-5) -> Row:
    return Row(name, math.prod(shape), (), (), steps, group="gathers", tolerance=tolerance,
               shape=shape)  # fmt: skip


def against(row: Row, goal: Goal, *others: str) -> Row:
    return replace(row, peers=(*goal.peers, *others), goals=(goal,))


def products(size: int, goal: Goal, *others: str) -> list[Row]:
    """The plain form, which has the goal, and then the three transposed ones."""
    row = grid("matrix-product", (size, size))
    forms = enumerate(("A'B", "AB'", "A'B'"), start=1)
    turned = [replace(row, peers=goal.peers, steps=steps, detail=form) for steps, form in forms]
    return [against(row, goal, *others), *turned]


HEAT = grid("heat", (8192, 8192), 96)
TRANSPOSITION = grid("transposition", (12007, 11003))
ODD_GRIDS = [
    grid("life", (16381, 16369), 32),
    grid("wave", (8191, 8179), 32),
    grid("heat-3d", (509, 503, 521), 32),
    grid("image", (8191, 8179), tolerance=5e-3),  # Rounding moves a few pixels over the threshold.
]
CONVOLUTION = grid("convolution-2d", (4099, 4093), 8)

AHEAD_ON_GPU = Goal((PLAIN, "jax", "torch"), 1.0)
GPU_GATHERS = [
    against(HEAT, Goal(("jax",), 3.0, 5.0), "torch", PLAIN, TILED),
    *(against(row, AHEAD_ON_GPU) for row in ODD_GRIDS),
    # PyTorch took 8 and 3 times as long as JAX over these two.
    against(CONVOLUTION, Goal((PLAIN, "jax"), 1.0)),
    against(grid("min-plus", (3001, 3001)), Goal((PLAIN, "jax"), 1.0)),
    replace(TRANSPOSITION, peers=(*AHEAD_ON_GPU.peers, TILED)),
    *products(4096, Goal(("cublas",), 0.7, 1.0), PLAIN),
    replace(gpu_row("n-body-rsqrt", (TILED,), 0.95, 1.2), count=2**18, group="gathers",
            floats_per_element=4),
]  # fmt: skip

AHEAD_ON_CPU, OPENBLAS = Goal((PLAIN_C,), 1.0), Goal(("openblas",), 0.7, 1.0)
CPU_GATHERS = [
    replace(grid("heat", (1024, 1024), 96), peers=(PLAIN_C,), place=IN),
    replace(against(HEAT, Goal((PLAIN_C,), 2, 4)), place=OUT),
    *(replace(against(row, AHEAD_ON_CPU), place=OUT) for row in [*ODD_GRIDS, CONVOLUTION]),
    replace(against(grid("min-plus", (1001, 1001)), AHEAD_ON_CPU), place=IN),
    replace(TRANSPOSITION, peers=(PLAIN_C,), place=OUT),
    *(replace(row, place=IN) for row in products(1024, OPENBLAS, PLAIN_C)[:1]),
    *(replace(row, place=IN) for row in products(1000, OPENBLAS, PLAIN_C)),
]

GROUPS = ("streams", "gathers", "operations", "blocks")
ROWS = {
    "cuda": GPU_ROWS + GPU_GATHERS + GPU_OPERATIONS + block_rows(0, Goal(("nvcc",), 0.95, 1.0)),
    "gl": GL_ROWS,
    "cpu": CPU_ROWS + CPU_GATHERS + CPU_OPERATIONS + block_rows(1, Goal(("pocl",), 1.0, 2.0)),
}
