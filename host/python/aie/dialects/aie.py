"""The aie dialect. Scripts import it with `*`, and expect `np` and `T` among its names."""
import numpy as np

from ..builder.control import FuncOp, call, external_func
from ..builder.dma import (another_bd, bd_chain, bd_dim_layout, bd_pad_layout, bds, dma, dma_bd, dma_bd_packet,
                           dma_start, mem, memtile_dma, next_bd, shim_dma_allocation, shim_mem)
from ..builder.enums import (AIEDevice, AIETileType, ComboLogic, DMAChannelDir, EdgeTrigger, LockAction, LockBlocking,
                             ObjectFifoPort, TraceMode, TracePacketType, WireBundle)
from ..builder.fifos import ObjectFifoCreateOp, object_fifo, object_fifo_link, objectfifo_release
from ..builder.queries import (Neighbors, find_matching_buffers, find_matching_flows, find_matching_locks,
                               find_neighbors, get_target_model)
from ..builder.routes import FlowOp, cascade_flow, connect, flow, packetflow, shim_mux, switchbox
from ..builder.tiles import (DeviceOp, EndOp, LockOp, TileOp, buffer, core, device, end, event, external_buffer, lock,
                             logical_tile, npu_write_rtp, tile, use_lock)
from ..builder.tracing import (trace, trace_combo_event, trace_edge_event, trace_event, trace_mode, trace_packet,
                               trace_port, trace_start, trace_start_config, trace_stop)
from ..builder.values import constant
from ..extras import types as T
