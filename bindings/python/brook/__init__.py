"""Brook's kernels and formulas on the memory of NumPy, PyTorch and CuPy. See docs/dlpack.md."""

from ._kernels import Kernel, Module, formula
from ._library import Error
from ._streams import Context, Stream, from_dlpack, zeros

__all__ = ["Context", "Error", "Kernel", "Module", "Stream", "formula", "from_dlpack", "zeros"]
