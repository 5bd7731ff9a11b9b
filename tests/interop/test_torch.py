"""Memory shared with PyTorch: the GPU's on cuda, and otherwise the host's."""

import contextlib
import os
from typing import Any

import torch
from framework import Framework, main

import brook

ON_GPU = os.environ["BROOK_DEVICE"].startswith("cuda")


class Torch(Framework):
    def ramp(self, count: int) -> Any:
        return torch.arange(count, dtype=torch.float32, device="cuda" if ON_GPU else "cpu")

    def take(self, stream: brook.Stream) -> Any:
        return torch.from_dlpack(stream)

    def address(self, tensor: Any) -> int:
        return int(tensor.data_ptr())

    def side_stream(self) -> Any:
        return torch.cuda.stream(torch.cuda.Stream()) if ON_GPU else contextlib.nullcontext()


if __name__ == "__main__":
    main(Torch())
