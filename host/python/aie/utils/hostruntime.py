"""IRON's host runtime, on the simulator. Under `tilesim exec` it takes that command's device and options."""
from __future__ import annotations

import os
import pathlib
from typing import TYPE_CHECKING, Any, Mapping, NamedTuple, Sequence

import numpy as np

import tilesim

from .npukernel import NPUKernel
from .trace.config import TraceConfig

if TYPE_CHECKING:
    from ..iron.device import Device


class KernelResult(NamedTuple):
    simulated: tilesim.Result

    @property
    def npu_time(self) -> float:
        """Simulated nanoseconds from submit to completion."""
        return 1000 * self.simulated.host_us

    def is_success(self) -> bool:
        return bool(self.simulated.report["status"] == 0)


class KernelHandle(NamedTuple):
    simulation: tilesim.Simulation
    name: str


def exec_options() -> list[str]:
    return os.environ.get("TILESIM_OPTIONS", "").split("\x1f")[:-1]


def _log_launch(name: str, *figures: float) -> None:
    if "TILESIM_LAUNCHES" in os.environ:
        with open(os.environ["TILESIM_LAUNCHES"], "a") as log:
            print(*figures, name.replace("\n", " "), file=log)


def _raw(argument: Any) -> Any:
    """A device takes the bytes of a tensor, whatever their type."""
    whole = isinstance(argument, np.ndarray) and argument.flags.c_contiguous
    return np.asarray(argument).reshape(-1).view(np.uint8) if whole else argument


class HostRuntime:
    def __init__(self) -> None:
        self.chosen_device: Device | None = None

    def device(self) -> Device:
        from ..builder.enums import AIEDevice
        from ..iron.device import device_class

        named = [word.partition("=")[2] for word in exec_options() if word.startswith("--device=")]
        return self.chosen_device or device_class(AIEDevice[named[-1] if named else "npu2"])()

    def open(self, design: Any, name: str, **options: Any) -> KernelHandle:
        words = ["--host=iron", f"--device={self.device().resolve()}", *exec_options()]
        return KernelHandle(tilesim.Simulation(design, words, **options), name)

    def load(self, npu_kernel: NPUKernel) -> KernelHandle:
        handle = self.open(pathlib.Path(npu_kernel.xclbin_path), str(npu_kernel.xclbin_path))
        if npu_kernel.insts_path:
            handle.simulation.set_instructions(pathlib.Path(npu_kernel.insts_path).read_bytes())
        return handle

    def run(self, kernel_handle: KernelHandle, args: Sequence[Any]) -> KernelResult:
        try:
            result = kernel_handle.simulation.run(*map(_raw, args))
        except tilesim.Error as error:
            _log_launch(kernel_handle.name, error.status, 0, 0, 0)
            raise
        _log_launch(kernel_handle.name, 0, result.cycles, result.time_us, result.host_us)
        return KernelResult(result)

    def load_and_run(self, npu_kernel: NPUKernel, run_args: Sequence[Any]) -> tuple[KernelHandle, KernelResult]:
        handle = self.load(npu_kernel)
        return handle, self.run_traced(handle, run_args, npu_kernel.trace_config)

    def run_traced(self, handle: KernelHandle, args: Sequence[Any], trace: TraceConfig | None) -> KernelResult:
        if not trace:
            return self.run(handle, args)
        if trace.trace_after_last_tensor or trace.enable_ctrl_pkts:
            raise NotImplementedError("a trace goes to argument 4 here, with no control packets; or use `--trace`")
        packets = np.zeros(trace.trace_size // 4, np.uint32)
        handle.simulation.bind(trace.DEFAULT_TRACE_BUFFER_INDEX, _raw(packets))
        result = self.run(handle, args)
        trace.write_trace(packets)
        return result

    def run_test(self, npu_kernel: NPUKernel, io_args: Sequence[Any], ref: Mapping[int, Any], verify: bool = True,
                 verbosity: int = 0) -> int:
        """Gives 1 if an argument is not close to its entry in `ref`, and otherwise 0."""
        _, result = self.load_and_run(npu_kernel, io_args)
        if verbosity:
            print(result.simulated)
        return int(bool(verify) and not all(np.allclose(expected, io_args[i]) for i, expected in ref.items()))


DefaultNPURuntime = HostRuntime()
get_current_device = DefaultNPURuntime.device


def set_current_device(device: Device | None) -> None:
    DefaultNPURuntime.chosen_device = device
