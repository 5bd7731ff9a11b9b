"""DLPack's tensors in Python's capsules."""

import collections
import ctypes
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_void_p, py_object
from dataclasses import dataclass
from typing import Any

from ._library import library

CPU, CUDA, CUDA_MANAGED = 1, 2, 13
VERSION = (1, 0)
LEGACY_DEFAULT_STREAM = 1  # where Brook works


def _bind(name: str, *types: Any) -> Any:
    """Makes a prototype of its own, since other packages set those of ctypes.pythonapi."""
    return ctypes.PYFUNCTYPE(*types)((name, ctypes.pythonapi))


_new = _bind("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_is_valid = _bind("PyCapsule_IsValid", c_int, py_object, c_char_p)
_get_pointer = _bind("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename = _bind("PyCapsule_SetName", c_int, py_object, c_char_p)


def _lasting(name: bytes) -> bytes:
    """A capsule points at its name, and may outlive this module."""
    _bind("Py_IncRef", None, py_object)(name)
    return name


@dataclass(frozen=True)
class Form:
    name: bytes
    used_name: bytes
    deleter_offset: int
    ndim_offset: int
    importer: Callable[..., int]
    exporter: Callable[..., int]


VERSIONED = Form(
    _lasting(b"dltensor_versioned"),
    _lasting(b"used_dltensor_versioned"),
    16,
    48,
    library.br_stream_from_dlpack,
    library.br_stream_to_dlpack,
)
LEGACY = Form(
    _lasting(b"dltensor"),
    _lasting(b"used_dltensor"),
    56,
    16,
    library.br_stream_from_dlpack_legacy,
    library.br_stream_to_dlpack_legacy,
)


def find_tensor(capsule: object) -> tuple[Form, int] | None:
    for form in VERSIONED, LEGACY:
        if _is_valid(capsule, form.name):
            return form, _get_pointer(capsule, form.name)
    return None


def rank_of(form: Form, tensor: int) -> int:
    return ctypes.c_int32.from_address(tensor + form.ndim_offset).value


# A capsule that nobody takes must delete its tensor. A destructor written in Python would run in
# the middle of a consumer's exception and destroy that, so these are watched instead.
_offered: collections.deque[object] = collections.deque()


def delete_abandoned() -> None:
    probe = object()
    for _ in range(len(_offered)):
        try:
            capsule = _offered.popleft()
        except IndexError:  # another thread is here too
            return
        is_held = sys.getrefcount(capsule) > sys.getrefcount(probe)
        found = find_tensor(capsule)
        if found and is_held:
            _offered.append(capsule)
        elif found:
            form, tensor = found
            deleter = c_void_p.from_address(tensor + form.deleter_offset).value or 0
            ctypes.CFUNCTYPE(None, c_void_p)(deleter)(tensor)


def offer(form: Form, tensor: int) -> object:
    delete_abandoned()
    capsule: object = _new(tensor, form.name, None)
    _offered.append(capsule)
    return capsule
