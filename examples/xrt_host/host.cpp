// An ordinary XRT host program, for a design that divides 64 words by 3.
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

#include <fstream>
#include <iostream>

int main(int argc, char **argv) {
  constexpr int words = 64, opcode = 3;
  if (argc != 3)
    return std::cerr << "Usage: host XCLBIN INSTRUCTIONS\n", 2;
  std::ifstream file(argv[2], std::ios::binary);
  std::vector<char> stream(std::istreambuf_iterator<char>(file), {});

  xrt::device device(0);
  xrt::xclbin xclbin(argv[1]);
  device.register_xclbin(xclbin);
  xrt::hw_context context(device, xclbin.get_uuid());
  xrt::kernel kernel(context, xclbin.get_kernels()[0].get_name());

  xrt::bo instructions(device, stream.size(), XCL_BO_FLAGS_CACHEABLE, kernel.group_id(1));
  xrt::bo in(device, words * sizeof(int32_t), XRT_BO_FLAGS_HOST_ONLY, kernel.group_id(3));
  xrt::bo out(device, words * sizeof(int32_t), XRT_BO_FLAGS_HOST_ONLY, kernel.group_id(4));
  instructions.write(stream.data());
  instructions.sync(XCL_BO_SYNC_BO_TO_DEVICE);

  bool right = true;
  for (int launch = 1; launch <= 3; launch++) {
    for (int i = 0; i < words; i++)
      in.map<int32_t *>()[i] = 3 * i * launch;
    in.sync(XCL_BO_SYNC_BO_TO_DEVICE);
    ert_cmd_state state = kernel(opcode, instructions, stream.size() / 4, in, out).wait();
    if (state != ERT_CMD_STATE_COMPLETED)
      return std::cout << "The kernel ended in state " << state << "\n", 1;
    out.sync(XCL_BO_SYNC_BO_FROM_DEVICE);
    for (int i = 0; i < words; i++)
      right &= out.map<int32_t *>()[i] == i * launch;
  }
  std::cout << (right ? "PASS!\n" : "Wrong results\n");
  return !right;
}
