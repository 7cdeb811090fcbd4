"""The aiex dialect: runtime sequences."""
from ..builder.sequences import (dma_await_task, dma_configure_task, dma_configure_task_for, dma_free_task,
                                 dma_start_bd_chain, dma_start_bd_chain_for, dma_start_task, dma_wait,
                                 npu_address_patch, npu_dma_memcpy_nd, npu_dma_wait, npu_load_pdi, npu_maskwrite32,
                                 npu_push_queue, npu_sync, npu_write32, npu_writebd, runtime_sequence, set_lock,
                                 set_lock_value, shim_dma_bd, shim_dma_single_bd_task)
from ..builder.tiles import npu_write_rtp
from ..builder.types import v8bfp16ebs8, v16bfp16ebs16
from . import aie
from .aie import DMAChannelDir, LockAction, T, WireBundle, bds, dma_bd, np
