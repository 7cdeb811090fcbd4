"""IRON: workers, fifos and a runtime, on tiles that the compiler places."""
from ..utils import (arange, get_current_device, ones, rand, randint, set_current_device, tensor, zeros, zeros_like)
from ..utils.jit import jit
from .buffer import Buffer
from .dataflow import ObjectFifo
from .dtype import dtype_to_str, str_to_dtype
from .kernel import ExternalFunction, Kernel
from .program import Program
from .runtime import Runtime
from .worker import Worker, WorkerRuntimeBarrier

GlobalBuffer = Buffer
