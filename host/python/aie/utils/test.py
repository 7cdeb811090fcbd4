"""The command line that IRON's host scripts share."""
import argparse
from typing import Sequence

from .npukernel import NPUKernel
from .trace import TraceConfig


def create_default_argparser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    parser.add_argument("-x", "--xclbin", required=True, help="the design: a binary, MLIR or a script")
    parser.add_argument("-i", "--instr", help="a binary's instruction stream")
    parser.add_argument("-k", "--kernel", default="MLIR_AIE")
    parser.add_argument("--verify", default=True)
    parser.add_argument("--trace-file", default="trace.txt")
    for *flags, name, default in (("-v", "--verbosity", "verbosity", 0), ("--iters", "iters", 1),
                                  ("--warmup", "warmup_iters", 0), ("-t", "--trace-sz", "trace_size", 0),
                                  ("-i1s", "--in1-size", "in1_size", 0), ("-i2s", "--in2-size", "in2_size", 0),
                                  ("-os", "--out-size", "out_size", 0)):
        parser.add_argument(*map(str, flags), dest=str(name), type=int, default=default)
    for flag in ("--trace-after-output", "--enable-ctrl-pkts"):
        parser.add_argument(flag, action="store_true")
    return parser


def create_npu_kernel(opts: argparse.Namespace) -> argparse.Namespace:
    trace = None
    if opts.trace_size:
        trace = TraceConfig(opts.trace_size, opts.trace_file, opts.trace_after_output, opts.enable_ctrl_pkts)
    opts.npu_kernel = NPUKernel(opts.xclbin, opts.instr, kernel_name=opts.kernel, trace_config=trace)
    return opts


def parse_args(args: Sequence[str] | None) -> argparse.Namespace:
    return create_npu_kernel(create_default_argparser().parse_args(args))
