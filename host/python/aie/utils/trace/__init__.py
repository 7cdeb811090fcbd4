from . import events
from .config import TraceConfig
from .events import PacketType
from .setup import configure_packet_tracing_aie2, configure_packet_tracing_flow, gen_trace_done_aie2
