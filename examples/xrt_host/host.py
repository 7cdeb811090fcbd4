"""An ordinary pyxrt host program, for a design that divides 64 words by 3."""

import struct
import sys
from pathlib import Path

import pyxrt as xrt

WORDS, OPCODE = 64, 3
TO_DEVICE = xrt.xclBOSyncDirection.XCL_BO_SYNC_BO_TO_DEVICE
FROM_DEVICE = xrt.xclBOSyncDirection.XCL_BO_SYNC_BO_FROM_DEVICE


def main(xclbin_path: str, instructions_path: str) -> int:
    stream = Path(instructions_path).read_bytes()
    device, xclbin = xrt.device(0), xrt.xclbin(xclbin_path)
    device.register_xclbin(xclbin)
    kernel = xrt.kernel(xrt.hw_context(device, xclbin.get_uuid()), xclbin.get_kernels()[0].get_name())

    instructions = xrt.bo(device, len(stream), xrt.bo.cacheable, kernel.group_id(1))
    x, y = (xrt.bo(device, 4 * WORDS, xrt.bo.host_only, kernel.group_id(group)) for group in (3, 4))
    instructions.write(stream, 0)
    instructions.sync(TO_DEVICE)
    x.write(struct.pack(f"{WORDS}i", *range(0, 3 * WORDS, 3)), 0)
    x.sync(TO_DEVICE)

    state = kernel(OPCODE, instructions, len(stream), x, y).wait()
    y.sync(FROM_DEVICE)
    right = state == xrt.ert_cmd_state.ERT_CMD_STATE_COMPLETED and list(y.map().cast("i")) == list(range(WORDS))
    print("PASS!" if right else f"Wrong results, in {state}")
    return not right


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
