from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass
class TraceConfig:
    DEFAULT_TRACE_BUFFER_INDEX = 4

    trace_size: int
    trace_file: str = "trace.txt"
    trace_after_last_tensor: bool = False
    enable_ctrl_pkts: bool = False

    def write_trace(self, trace: NDArray[np.uint32]) -> None:
        np.savetxt(self.trace_file, np.trim_zeros(trace, "b"), "%08x")
