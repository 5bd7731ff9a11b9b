"""What PyTorch and CuPy must both do with Brook's streams."""

import gc
import sys
import unittest
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import brook

affine = brook.Module((Path(__file__).parent / "kernels.br").read_text())["affine"]


class Framework(ABC):
    @abstractmethod
    def ramp(self, count: int) -> Any:
        """0, 1, 2, ... as floats on Brook's device."""

    @abstractmethod
    def take(self, stream: brook.Stream) -> Any: ...

    @abstractmethod
    def address(self, tensor: Any) -> int: ...

    @abstractmethod
    def side_stream(self) -> AbstractContextManager[Any]:
        """Work within it goes to a CUDA stream that the default one does not wait for."""


class Sharing(unittest.TestCase):
    other: Framework

    def test_round_trip(self) -> None:
        x = self.other.ramp(8)[2:].reshape(2, 3)
        stream = brook.from_dlpack(x, copy=False)
        self.assertEqual(stream.__dlpack_device__(), tuple(x.__dlpack_device__()))
        affine(2, 0, stream, stream)
        back = self.other.take(stream)
        self.assertEqual(self.other.address(back), self.other.address(x))
        self.assertEqual(x.tolist(), [[4, 6, 8], [10, 12, 14]])
        back[0, 0] = 100
        self.assertEqual(self.other.take(brook.formula("x + 1", x=stream))[0, 0].item(), 101)

    def test_brooks_memory_outlives_its_context(self) -> None:
        context = brook.Context()
        stream = brook.zeros((3,), context=context)
        x = self.other.take(stream)
        self.assertEqual(self.other.address(self.other.take(stream)), self.other.address(x))
        x[1] = 4
        affine(1, 1, stream, stream)
        del stream, context
        gc.collect()
        self.assertEqual(x.tolist(), [1, 5, 1])

    def test_strides_bools_and_odd_shapes(self) -> None:
        x = self.other.ramp(6).reshape(2, 3)
        whole = brook.from_dlpack(x)
        for view in x.T, x[:, ::2], x > 2, x.sum(), x[:0]:
            back = self.other.take(brook.from_dlpack(view))
            self.assertEqual((back.dtype, back.shape), (view.dtype, view.shape))
            self.assertEqual(back.tolist(), view.tolist())
        whole.release()

    def test_an_import_waits_for_the_producers_stream(self) -> None:
        count, steps = 1 << 24, 200
        for _ in range(2):  # the first compiles, which would hide a race
            with self.other.side_stream():
                x = self.other.ramp(count) * 0
                for _ in range(steps):
                    x += 1
                stream = brook.from_dlpack(x, copy=False)
                y = self.other.take(brook.formula("2 * x", x=stream))
                self.assertEqual((y.min().item(), y.max().item()), (2 * steps, 2 * steps))

    def test_a_product_is_the_frameworks(self) -> None:
        x = (self.other.ramp(512 * 512) % 7).reshape(512, 512)
        stream = brook.from_dlpack(x)
        self.assertTrue(bool((self.other.take(stream @ stream) == x @ x).all()))


def skip_without_device() -> None:
    try:
        brook.Context()
    except brook.Error as error:
        print(f"skipped: {error}")
        sys.exit(77 if error.status == 7 else 1)


def main(other: Framework) -> None:
    skip_without_device()
    Sharing.other = other
    unittest.main(__name__)
