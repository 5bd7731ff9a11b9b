"""Each workload as an array expression over `xp`, a framework's NumPy-like namespace."""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

Array = Any
Function = Callable[..., Array]
EDGE_THRESHOLD = 40  # As in gathers.h.


def stream_expressions(xp: Any) -> dict[str, Function]:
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


def total(terms: Iterable[Array]) -> Array:
    return functools.reduce(operator.add, terms)


@dataclass
class Gathers:
    """`method` is the way to read a neighbour: "index", "pad" to clamp, or "roll" to wrap."""

    xp: Any
    method: str
    pad: Callable[[Array, int], Array]
    arange: Callable[[int], Array]
    to_bytes: Function

    def find(self, workload: str) -> Function:
        function: Function = getattr(self, workload.replace("-", "_"))
        return function

    def shift(self, u: Array, axis: int, by: int, wraps: bool) -> Array:
        if self.method == "roll":
            return self.xp.roll(u, -by, axis)
        extent, before = u.shape[axis], (slice(None),) * axis
        places = self.arange(extent) + by
        return u[(*before, places % extent if wraps else places.clip(0, extent - 1))]

    def neighbours(self, u: Array, reach: int = 1, wraps: bool = False) -> Function:
        """Gives a function from an offset on each axis to `u`, moved by it."""
        padded = self.pad(u, reach) if self.method == "pad" else None

        def at(*offsets: int) -> Array:
            if padded is not None:
                spans = zip(offsets, u.shape, strict=True)
                return padded[tuple(slice(reach + by, reach + by + n) for by, n in spans)]
            moved = u
            for axis, by in enumerate(offsets):
                moved = self.shift(moved, axis, by, wraps) if by else moved
            return moved

        return at

    def laplacian(self, u: Array) -> Array:
        at, axes = self.neighbours(u), range(u.ndim)
        offsets = [[by if i == axis else 0 for i in axes] for axis in axes for by in (-1, 1)]
        return total([at(*offset) for offset in offsets]) - 2 * u.ndim * u

    def heat(self, u: Array) -> Array:
        return (u + 0.2 * self.laplacian(u),)

    def heat_3d(self, u: Array) -> Array:
        return (u + 0.1 * self.laplacian(u),)

    def wave(self, u: Array, v: Array) -> Array:
        v = v + 2.0 * self.laplacian(u)
        return u + 0.1 * v, v

    def life(self, board: Array) -> Array:
        at = self.neighbours(board, wraps=True)
        crowd = total([at(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)])
        return (self.to_bytes((crowd == 3) | ((crowd == 4) & (board != 0))),)

    def blur(self, g: Array, dy: int, dx: int) -> Array:
        at, weights = self.neighbours(g, 2), {-2: 1, -1: 4, 0: 6, 1: 4, 2: 1}
        return total([weight * at(i * dy, i * dx) for i, weight in weights.items()]) * 0.0625

    def image(self, pixels: Array) -> Array:
        grey = 0.299 * (pixels & 255) + 0.587 * (pixels >> 8 & 255) + 0.114 * (pixels >> 16 & 255)
        at = self.neighbours(self.blur(self.blur(grey, 0, 1), 1, 0))
        falling, rising = at(1, 1) - at(-1, -1), at(-1, 1) - at(1, -1)
        across = falling + rising + 2 * (at(0, 1) - at(0, -1))
        down = falling - rising + 2 * (at(1, 0) - at(-1, 0))
        return self.to_bytes(self.xp.sqrt(across * across + down * down) > EDGE_THRESHOLD) * 255

    def convolution_2d(self, image: Array, weights: Array) -> Array:
        radius = len(weights) // 2
        at, taps = self.neighbours(image, radius), range(len(weights))
        return total([weights[i, j] * at(i - radius, j - radius) for i in taps for j in taps])

    def min_plus(self, a: Array, b: Array) -> Array:
        return self.xp.amin(a[:, :, None] + b[None, :, :], 1)

    def transposition(self, a: Array) -> Array:
        turned = a.T
        return turned.contiguous() if hasattr(turned, "contiguous") else turned
