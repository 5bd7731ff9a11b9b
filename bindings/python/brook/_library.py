"""libbrook's functions and descriptors, as its headers declare them."""

import ctypes
import weakref
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

MAX_RANK = 4
SWITCH = {None: 0, True: 1, False: 2}


class Error(RuntimeError):
    """A failure that Brook has reported. `status` is its br_status."""

    def __init__(self, status: int) -> None:
        super().__init__(library.br_last_error().decode(errors="replace"))
        self.status = status


class ContextDesc(ctypes.Structure):
    _fields_ = (
        ("device", c_char_p),
        ("cache_dir", c_char_p),
        ("compiler", c_char_p),
        ("debug", c_char_p),
        ("memory_limit", c_int64),
        ("threads", c_int),
        ("fuse", c_int),
        ("stats", c_int),
        ("limits", c_char_p),
        ("trace", c_char_p),
        ("reserved", c_uint64 * 15),
    )


class ModuleDesc(ctypes.Structure):
    _fields_ = (
        ("source", c_char_p),
        ("path", c_char_p),
        ("defines", c_void_p),
        ("include_dirs", c_void_p),
        ("compiler", c_char_p),
        ("fast_math", c_bool),
        ("std", c_char_p),
        ("data", c_void_p),
        ("size", ctypes.c_size_t),
        ("reserved", c_uint64 * 14),
    )


class StreamDesc(ctypes.Structure):
    _fields_ = (
        ("type", c_char_p),
        ("module", c_void_p),
        ("rank", c_int),
        ("shape", c_int64 * MAX_RANK),
        ("label", c_char_p),
        ("reserved", c_uint64 * 16),
    )


class ImportDesc(ctypes.Structure):
    _fields_ = (("copy", c_int), ("label", c_char_p), ("reserved", c_uint64 * 16))


class ExportDesc(ctypes.Structure):
    _fields_ = (
        ("copy", c_int),
        ("device_type", c_int32),
        ("is_scalar", c_bool),
        ("reserved", c_uint64 * 16),
    )


class Arg(ctypes.Structure):
    _fields_ = (("kind", c_int), ("size", c_size_t), ("bits", c_int64))


STATUS, POINTER = c_int, c_void_p

# The result, and then the parameters.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "br_last_error": (c_char_p,),
    "br_context_create": (STATUS, POINTER, POINTER),
    "br_context_destroy": (None, POINTER),
    "br_context_device": (c_char_p, POINTER),
    "br_context_sync": (STATUS, POINTER),
    "br_module_load": (STATUS, POINTER, POINTER),
    "br_module_release": (None, POINTER),
    "br_module_kernel": (STATUS, POINTER, c_char_p, POINTER),
    "br_stream_create": (STATUS, POINTER, POINTER, POINTER),
    "br_stream_release": (STATUS, POINTER),
    "br_stream_sync": (STATUS, POINTER),
    "br_stream_type": (c_char_p, POINTER),
    "br_stream_rank": (c_int, POINTER),
    "br_stream_extent": (c_int64, POINTER, c_int),
    "br_arg_stream": (Arg, POINTER),
    "br_arg_int": (Arg, c_int64),
    "br_arg_real": (Arg, c_double),
    "br_call": (STATUS, POINTER, POINTER, c_size_t),
    "br_stream_from_dlpack": (STATUS, POINTER, POINTER, POINTER, POINTER),
    "br_stream_from_dlpack_legacy": (STATUS, POINTER, POINTER, POINTER, POINTER),
    "br_stream_to_dlpack": (STATUS, POINTER, POINTER, POINTER),
    "br_stream_to_dlpack_legacy": (STATUS, POINTER, POINTER, POINTER),
    "br_stream_dlpack_device": (STATUS, POINTER, POINTER, POINTER),
    "br_scope_begin": (None,),
    "br_scope_end": (POINTER, POINTER),
    "br_array_of": (POINTER, POINTER),
    "br_array_int": (POINTER, c_int64),
    "br_array_real": (POINTER, c_double),
    "br_array_reshape": (POINTER, POINTER, c_int, POINTER),
    "br_array_formula": (POINTER, c_char_p, c_char_p, POINTER, c_size_t),
    "br_array_matmul": (POINTER, POINTER, POINTER),
    "br_array_status": (STATUS, POINTER),
    "br_array_store": (STATUS, POINTER, POINTER),
    "br_array_type": (c_char_p, POINTER),
    "br_array_rank": (c_int, POINTER),
}


def _open() -> ctypes.CDLL:
    """The library that was installed with this file, or the system's, or this checkout's."""
    name = "libbrook.so.1"
    root = Path(__file__).resolve().parent / "../../.."
    problems = []
    for path in root / name, name, root / "build" / name:
        try:
            opened = ctypes.CDLL(str(path))
        except OSError as problem:
            problems.append(str(problem))
            continue
        for symbol, (result, *parameters) in SIGNATURES.items():
            function = getattr(opened, symbol)
            function.restype, function.argtypes = result, parameters
        return opened
    raise ImportError(f"build Brook with `make`, or set LD_LIBRARY_PATH ({'; '.join(problems)})")


library = _open()


def check(status: int) -> None:
    if status != 0:
        raise Error(status)


def create(function: Callable[..., int], *arguments: object) -> int:
    """Calls a function whose last parameter receives a pointer, and gives that."""
    made = c_void_p()
    check(function(*arguments, ctypes.byref(made)))
    return made.value or 0


def text(string: str) -> bytes:
    if "\0" in string:
        raise ValueError(f"{string!r} holds a null character")
    return string.encode()


def integer(value: int) -> int:
    """ctypes would drop the bits that do not fit."""
    if not -(2**63) <= value < 2**63:
        raise OverflowError(f"{value} does not fit a signed integer of 64 bits")
    return value


def _release(function: Callable[[int], int | None], address: int, _parent: object) -> int:
    return function(address) or 0


class Handle:
    """Owns an object of the library. The finaliser holds `parent`, which so outlives it even when
    both are collected as one cycle."""

    def __init__(
        self, address: int, release: Callable[[int], int | None], parent: object = None
    ) -> None:
        self._address = address
        self._finaliser = weakref.finalize(self, _release, release, address, parent)

    @property
    def _as_parameter_(self) -> c_void_p:
        return c_void_p(self._address)

    def _live(self) -> "Handle":
        if not self._finaliser.alive:
            raise ValueError(f"the {type(self).__name__.lower()} has been released")
        return self

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied")
