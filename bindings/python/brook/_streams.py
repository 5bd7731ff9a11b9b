"""Contexts, and streams that speak DLPack."""

import contextlib
import ctypes
import functools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from . import _capsules as capsules
from ._library import (
    MAX_RANK,
    SWITCH,
    ContextDesc,
    Error,
    ExportDesc,
    Handle,
    ImportDesc,
    StreamDesc,
    check,
    create,
    integer,
    library,
    text,
)


class SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


class Context(Handle):
    """A device and its streams. What is left out comes from BROOK_DEVICE and its kin."""

    def __init__(self, device: str | None = None, *, threads: int = 0) -> None:
        if not 0 <= threads < 2**31:
            raise ValueError(f"{threads} is not a number of threads")
        desc = ContextDesc(device=text(device) if device else None, threads=threads)
        address = create(library.br_context_create, ctypes.byref(desc))
        super().__init__(address, library.br_context_destroy)

    @property
    def device(self) -> str:
        return str(library.br_context_device(self._live()).decode())

    def sync(self) -> None:
        """Syncs every stream."""
        check(library.br_context_sync(self._live()))


@functools.cache
def _default_context() -> Context:
    return Context()


def _release_stream(address: int) -> int:
    capsules.delete_abandoned()
    return int(library.br_stream_release(address))


class Stream(Handle):
    """Made by `from_dlpack`, `zeros`, `formula` and `@`. Memory that it shares is Brook's from a
    call that uses the stream until `sync`, an export or its release."""

    def __init__(self, address: int, context: Context, is_scalar: bool) -> None:
        super().__init__(address, _release_stream, context)
        self.context = context
        self._was_scalar = is_scalar

    @property
    def type(self) -> str:
        """As kernels spell it."""
        return str(library.br_stream_type(self._live()).decode())

    @property
    def shape(self) -> tuple[int, ...]:
        rank = library.br_stream_rank(self._live())
        shape = tuple(library.br_stream_extent(self, axis) for axis in range(rank))
        return () if self._was_scalar and shape == (1,) else shape

    def sync(self) -> None:
        """Computes the stream. Its shared memory then holds the result, and is the caller's."""
        check(library.br_stream_sync(self._live()))

    def release(self) -> None:
        """Syncs shared memory and lets go of it, without waiting for the last reference."""
        check(self._finaliser() or 0)

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def __matmul__(self, other: "Stream") -> "Stream":
        if not isinstance(other, Stream):
            return NotImplemented
        with array_scope():
            return stream_of(library.br_array_matmul(array_of(self), array_of(other)), self.context)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, index = ctypes.c_int32(), ctypes.c_int32()
        check(library.br_stream_dlpack_device(self._live(), *map(ctypes.byref, (kind, index))))
        return kind.value, index.value

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """An export waits for Brook's work, so the consumer's CUDA `stream` needs no ordering."""
        kind, index = dl_device or (0, 0)
        home = self.__dlpack_device__()
        if kind == capsules.CUDA and index != home[1]:
            raise BufferError(f"the stream is on {self.context.device}, not on cuda:{index}")
        form = capsules.VERSIONED if max_version and max_version[0] >= 1 else capsules.LEGACY
        desc = ExportDesc(SWITCH[copy], kind, self.shape == ())
        try:
            return capsules.offer(form, create(form.exporter, self, ctypes.byref(desc)))
        except Error as error:
            raise BufferError(str(error)) from error


def zeros(shape: Sequence[int], type: str = "float", *, context: Context | None = None) -> Stream:
    context = context or _default_context()
    if len(shape) > MAX_RANK:
        raise ValueError(f"the shape has {len(shape)} axes, and a stream has at most {MAX_RANK}")
    extents = tuple(integer(operator.index(extent)) for extent in shape) or (1,)
    desc = StreamDesc(type=text(type), rank=len(extents), shape=extents)
    address = create(library.br_stream_create, context._live(), ctypes.byref(desc))
    return Stream(address, context, len(shape) == 0)


def _ask_for_capsule(tensor: SupportsDLPack) -> object:
    """The producer makes Brook's CUDA stream wait for its own work."""
    is_on_gpu = tensor.__dlpack_device__()[0] in (capsules.CUDA, capsules.CUDA_MANAGED)
    stream = capsules.LEGACY_DEFAULT_STREAM if is_on_gpu else None
    try:
        return tensor.__dlpack__(stream=stream, max_version=capsules.VERSION)
    except TypeError:
        return tensor.__dlpack__(stream=stream)


def from_dlpack(
    tensor: SupportsDLPack, /, *, copy: bool | None = None, context: Context | None = None
) -> Stream:
    """A stream in the tensor's memory. With `copy=None`, what cannot be shared becomes a read-only
    copy; `copy=False` makes that a BufferError, and `copy=True` always gives a writable copy."""
    if not hasattr(tensor, "__dlpack__"):
        raise TypeError(f"a {tensor.__class__.__name__} has no __dlpack__")
    context = context or _default_context()
    arguments = context._live(), ctypes.byref(ImportDesc(SWITCH[copy]))
    capsule = _ask_for_capsule(tensor)
    if not (found := capsules.find_tensor(capsule)):
        raise BufferError("__dlpack__ gave no capsule with an unused tensor")
    form, address = found
    is_scalar = capsules.rank_of(form, address) == 0
    capsules.rename(capsule, form.used_name)  # first, since the import may already delete it
    try:
        return Stream(
            create(form.importer, arguments[0], address, arguments[1]), context, is_scalar
        )
    except Error as error:
        capsules.rename(capsule, form.name)
        raise BufferError(str(error)) from error


@contextlib.contextmanager
def array_scope() -> Iterator[None]:
    library.br_scope_begin()
    try:
        yield
    finally:
        library.br_scope_end(None)


def array_of(stream: Stream) -> int:
    array: int = library.br_array_of(stream._live())
    return array if stream.shape else library.br_array_reshape(array, 0, None)


def stream_of(array: int, context: Context) -> Stream:
    check(library.br_array_status(array))
    shape = (1,) if library.br_array_rank(array) > 0 else ()
    stream = zeros(shape, library.br_array_type(array).decode(), context=context)
    check(library.br_array_store(array, stream))
    return stream
