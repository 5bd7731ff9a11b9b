"""GPU memory shared with CuPy."""

from typing import Any

import cupy
from framework import Framework, main

import brook


class CuPy(Framework):
    def ramp(self, count: int) -> Any:
        return cupy.arange(count, dtype=cupy.float32)

    def take(self, stream: brook.Stream) -> Any:
        return cupy.from_dlpack(stream)

    def address(self, tensor: Any) -> int:
        return int(tensor.data.ptr)

    def side_stream(self) -> Any:
        return cupy.cuda.Stream(non_blocking=True)


if __name__ == "__main__":
    main(CuPy())
