from __future__ import annotations

from typing import Any

from .trace.config import TraceConfig


class NPUKernel:
    """`xclbin_path` is anything that `tilesim run` takes. A design that is not a binary needs no instructions."""

    def __init__(self, xclbin_path: Any, insts_path: Any = None, device_index: int = 0, kernel_name: str = "MLIR_AIE",
                 trace_config: TraceConfig | None = None) -> None:
        if device_index:
            raise ValueError("the simulator is device 0, and there is no other")
        self.xclbin_path, self.insts_path = xclbin_path, insts_path
        self.kernel_name, self.trace_config = kernel_name, trace_config

    def __call__(self, *tensors: Any) -> Any:
        from .hostruntime import DefaultNPURuntime

        return DefaultNPURuntime.load_and_run(self, list(tensors))
