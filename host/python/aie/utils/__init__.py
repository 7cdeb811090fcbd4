from .hostruntime import DefaultNPURuntime, HostRuntime, get_current_device, set_current_device
from .npukernel import NPUKernel
from .tensors import Tensor, arange, ones, rand, randint, tensor, zeros, zeros_like
from .trace import TraceConfig
