"""Kernels and formulas."""

import ctypes
import numbers
from typing import Any

from ._library import Arg, Handle, ModuleDesc, check, create, integer, library, text
from ._streams import Stream, array_of, array_scope, stream_of

Operand = Stream | int | float


def _number(value: object) -> int | float:
    if isinstance(value, numbers.Integral):
        return integer(int(value))
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(
        f"a {type(value).__name__} is neither a number nor a Stream, which from_dlpack makes"
    )


def _argument(value: Operand) -> Any:
    if isinstance(value, Stream):
        return library.br_arg_stream(value._live())
    number = _number(value)
    return library.br_arg_int(number) if isinstance(number, int) else library.br_arg_real(number)


def _array(value: Operand) -> Any:
    if isinstance(value, Stream):
        return array_of(value)
    number = _number(value)
    return (library.br_array_int if isinstance(number, int) else library.br_array_real)(number)


class Kernel:
    """Takes streams and numbers in the order of its parameters. A reduction folds into a stream."""

    def __init__(self, module: "Module", name: str) -> None:
        self._module = module
        self._address = create(library.br_module_kernel, module._live(), text(name))

    def __call__(self, *operands: Operand) -> None:
        self._module._live()
        arguments = (Arg * len(operands))(*map(_argument, operands))
        check(library.br_call(self._address, arguments, len(operands)))


class Module(Handle):
    """Checked kernel source. `module["name"]` is one of its kernels."""

    def __init__(self, source: str, *, fast_math: bool = False) -> None:
        desc = ModuleDesc(source=text(source), fast_math=fast_math)
        address = create(library.br_module_load, ctypes.byref(desc))
        super().__init__(address, library.br_module_release)

    def __getitem__(self, name: str) -> Kernel:
        return Kernel(self, name)


def formula(expression: str, /, *, out: Stream | None = None, **operands: Operand) -> Stream:
    """An expression of the kernel language over broadcast operands, in `out` or a new stream."""
    streams = [value for value in operands.values() if isinstance(value, Stream)]
    with array_scope():
        arrays = (ctypes.c_void_p * len(operands))(*map(_array, operands.values()))
        if not streams:
            raise TypeError("a formula needs a Stream among its operands")
        names = text(", ".join(operands))
        result = library.br_array_formula(text(expression), names, arrays, len(operands))
        if out is None:
            return stream_of(result, streams[0].context)
        check(library.br_array_store(result, out._live()))
        return out
