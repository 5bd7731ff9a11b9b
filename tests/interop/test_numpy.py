"""The Python module, and memory that it shares with NumPy."""

import copy
import ctypes
import gc
import os
import re
import subprocess
import sys
import threading
import unittest
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from framework import skip_without_device

import brook
from brook import _capsules, _library

KERNELS = brook.Module((Path(__file__).parent / "kernels.br").read_text())
affine = KERNELS["affine"]


def on_host(stream: brook.Stream) -> Any:
    return np.from_dlpack(stream, device="cpu")


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def __dlpack__(self, stream: int | None = None) -> Any:
        return self.inner.__dlpack__(stream=stream)

    def __dlpack_device__(self) -> Any:
        return self.inner.__dlpack_device__()


class Sharing(unittest.TestCase):
    def test_round_trip_in_both_forms(self) -> None:
        for form in (lambda x: x), Legacy:
            x = np.arange(6, dtype=np.float32).reshape(2, 3)
            stream = brook.from_dlpack(form(x), copy=False)
            affine(2, 0.5, stream, stream)
            back = np.from_dlpack(form(stream))
            self.assertEqual(back.ctypes.data, x.ctypes.data)
            self.assertEqual(x.tolist(), [[0.5, 2.5, 4.5], [6.5, 8.5, 10.5]])
            x[0, 0] = 100
            total = brook.zeros(())
            KERNELS["sum"](stream, total)
            self.assertEqual(on_host(total).tolist(), 132.5)

    def test_brooks_own_memory(self) -> None:
        context = brook.Context("check" if os.environ["BROOK_DEVICE"] == "check" else "cpu")
        stream = brook.zeros((3,), context=context)
        x = np.from_dlpack(stream)
        np.from_dlpack(stream)[1] = 4
        again = brook.from_dlpack(x, copy=False, context=context)
        affine(1, 1, stream, again)
        del stream, again, context
        gc.collect()
        self.assertEqual(x.tolist(), [1, 5, 1])

    def test_every_type_and_odd_shapes(self) -> None:
        names = "bool char uchar short ushort int uint long ulong float double"
        for code, name in zip("?bBhHiIlLfd", names.split(), strict=True):
            for shape in (), (0,), (2, 0, 3), (1, 2, 1, 3):
                x = np.ones(shape, code)
                stream = brook.from_dlpack(x, copy=False)
                back = on_host(stream)
                self.assertEqual((stream.type, stream.shape), (name, shape))
                self.assertEqual((back.dtype, back.shape), (x.dtype, shape))
                self.assertTrue(x.size == 0 or back.ctypes.data == x.ctypes.data)

    def test_strided_and_read_only(self) -> None:
        x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
        for view in x.T, x[::-1, 1:, ::2], np.broadcast_to(x[0, 0], (2, 4)):
            self.assertEqual(on_host(brook.from_dlpack(view)).tolist(), view.tolist())
            with self.assertRaisesRegex(BufferError, "not packed"):
                brook.from_dlpack(view, copy=False)
        x.flags.writeable = False
        stream = brook.from_dlpack(x, copy=False)
        self.assertFalse(np.from_dlpack(stream).flags.writeable)
        with self.assertRaisesRegex(brook.Error, "read-only"):
            affine(1, 1, stream, stream)

    def test_copies(self) -> None:
        x = np.zeros(2, np.float32)
        own = brook.from_dlpack(x, copy=True)
        affine(1, 1, own, own)
        np.from_dlpack(own, device="cpu", copy=True)[0] = 7
        self.assertEqual((x.tolist(), on_host(own).tolist()), ([0, 0], [1, 1]))


class Lifetimes(unittest.TestCase):
    def test_an_array_lives_as_long_as_it_is_needed(self) -> None:
        x = np.arange(3, dtype=np.float32)
        alive = weakref.ref(x)
        stream, result = brook.from_dlpack(x), brook.zeros((3,))
        back = np.from_dlpack(stream)
        affine(2, 0, stream, result)
        del x, stream
        self.assertIsNotNone(alive())
        holder = [back]
        del back
        thread = threading.Thread(target=holder.clear)
        thread.start()
        thread.join()
        self.assertIsNone(alive())
        self.assertEqual(on_host(result).tolist(), [0, 2, 4])

    def test_a_capsule_that_nobody_takes(self) -> None:
        for version in None, (1, 0):
            x = np.zeros(3)
            alive = weakref.ref(x)
            stream = brook.from_dlpack(x)
            capsule = stream.__dlpack__(max_version=version)
            del x, stream
            self.assertIsNotNone(alive())
            del capsule
            brook.zeros((1,)).release()
            self.assertIsNone(alive())

    def test_a_refused_array_is_let_go(self) -> None:
        for x, why in (np.zeros(2, "e"), "float16"), (np.zeros((1,) * 5), "5 axes"):
            before = sys.getrefcount(x)
            with self.assertRaisesRegex(BufferError, why):
                brook.from_dlpack(x)
            self.assertEqual(sys.getrefcount(x), before)

    def test_a_cycle_with_its_context(self) -> None:
        x = np.ones(2, np.float32)
        context: Any = brook.Context()
        cycle: list[Any] = [brook.from_dlpack(x, context=context), context]
        cycle.append(cycle)
        affine(2, 0, cycle[0], cycle[0])
        del context, cycle
        gc.collect()
        self.assertEqual(x.tolist(), [2, 2])

    def test_a_released_stream_is_refused(self) -> None:
        with brook.zeros((2,)) as stream:
            self.assertRaises(TypeError, copy.copy, stream)
        stream.release()
        self.assertRaisesRegex(ValueError, "released", affine, 1, 1, stream, stream)
        self.assertRaisesRegex(ValueError, "released", np.from_dlpack, stream)


class Computing(unittest.TestCase):
    def test_formulas_and_products(self) -> None:
        x, y = np.arange(6.0).reshape(2, 3), np.zeros((2, 3))
        a, v = brook.from_dlpack(x), brook.from_dlpack(np.array([1.0, 2.0, 3.0]))
        brook.formula("k * a + v", out=brook.from_dlpack(y), k=2, a=a, v=v).sync()
        self.assertEqual(y.tolist(), [[1, 4, 7], [7, 10, 13]])
        self.assertEqual(on_host(a @ v).tolist(), [8, 26])
        self.assertEqual(on_host(brook.formula("s + 1", s=v @ v)).tolist(), 15)

    def test_mistakes(self) -> None:
        x = brook.zeros((2,))
        self.assertRaisesRegex(brook.Error, "nope", brook.formula, "nope", x=x)
        self.assertRaisesRegex(brook.Error, "nope", KERNELS.__getitem__, "nope")
        self.assertRaisesRegex(brook.Error, "inner extents", x.__matmul__, brook.zeros((3,)))
        self.assertRaisesRegex(TypeError, "from_dlpack", affine, 1, 1, np.zeros(2), x)
        self.assertRaisesRegex(TypeError, "__dlpack__", brook.from_dlpack, [1])
        self.assertRaisesRegex(TypeError, "Stream", brook.formula, "k", k=1)
        self.assertRaises(OverflowError, affine, 2**64, 1, x, x)
        self.assertRaises(ValueError, brook.formula, "x\0 + 1", x=x)


class Documentation(unittest.TestCase):
    def test_examples(self) -> None:
        page = (Path(__file__).parents[2] / "docs/dlpack.md").read_text()
        examples = re.findall(r"```python run\n(.*?)```\n\n```output\n(.*?)```", page, re.DOTALL)
        self.assertTrue(examples)
        for program, output in examples:
            self.assertEqual(
                subprocess.check_output([sys.executable, "-c", program]).decode(), output
            )


class Declarations(unittest.TestCase):
    def test_layouts_are_the_headers(self) -> None:
        facts = [f"sizeof(br_arg) == {ctypes.sizeof(_library.Arg)}"]
        for name in "Context", "Module", "Stream", "Import", "Export":
            ours, theirs = getattr(_library, f"{name}Desc"), f"br_{name.lower()}_desc"
            facts.append(f"sizeof({theirs}) == {ctypes.sizeof(ours)}")
            for field, _ in ours._fields_:
                facts.append(f"offsetof({theirs}, {field}) == {getattr(ours, field).offset}")
        for form, name in (_capsules.VERSIONED, "versioned"), (_capsules.LEGACY, "legacy"):
            facts.append(f"offsetof(br_dl_{name}, deleter) == {form.deleter_offset}")
            facts.append(f"offsetof(br_dl_{name}, dl_tensor.ndim) == {form.ndim_offset}")
        source = '#include "brook/dlpack.h"\n#include "array/dlpack/tensor.h"\n'
        source += "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
        root = Path(__file__).parents[2]
        command = [os.environ["CC"], "-xc", "-fsyntax-only", f"-I{root}/include", f"-I{root}/src"]
        subprocess.run([*command, "-"], input=source.encode(), check=True)


if __name__ == "__main__":
    skip_without_device()
    unittest.main()
