// The part of XRT's C++ interface that NPU host programs use, over tilesim. Objects are handles that share what they
// name, as in XRT. A run is carried out when it is started.
#pragma once

#include "tilesim_xrt.h"

// Programs lean on XRT's headers to include these.
#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

enum xclBOSyncDirection { XCL_BO_SYNC_BO_TO_DEVICE, XCL_BO_SYNC_BO_FROM_DEVICE };

enum ert_cmd_state {
  ERT_CMD_STATE_NEW = 1,
  ERT_CMD_STATE_QUEUED,
  ERT_CMD_STATE_RUNNING,
  ERT_CMD_STATE_COMPLETED,
  ERT_CMD_STATE_ERROR,
  ERT_CMD_STATE_ABORT,
  ERT_CMD_STATE_SUBMITTED,
  ERT_CMD_STATE_TIMEOUT,
  ERT_CMD_STATE_NORESPONSE,
};

#define XCL_BO_FLAGS_NONE 0U
#define XCL_BO_FLAGS_CACHEABLE (1U << 24)
#define XCL_BO_FLAGS_HOST_ONLY (1U << 29)
#define XRT_BO_FLAGS_NONE XCL_BO_FLAGS_NONE
#define XRT_BO_FLAGS_CACHEABLE XCL_BO_FLAGS_CACHEABLE
#define XRT_BO_FLAGS_HOST_ONLY XCL_BO_FLAGS_HOST_ONLY

namespace xrt {

namespace detail {

template <typename T> T checked(T result) {
  if (!result)
    throw std::runtime_error(ts_xrt_error());
  return result;
}

template <typename T> T *live(const std::shared_ptr<T> &handle) {
  if (!handle)
    throw std::runtime_error("an empty XRT object is used");
  return handle.get();
}

using file = std::shared_ptr<ts_xrt_file>;

inline file open(const std::string &name, const void *data = nullptr, size_t bytes = 0) {
  return {checked(ts_xrt_file_open(name.c_str(), data, bytes)), ts_xrt_file_close};
}

using context = std::shared_ptr<ts_xrt_context>;

inline context load(const file &design) {
  return {checked(ts_xrt_context_create(live(design))),
          [design](ts_xrt_context *loaded) { ts_xrt_context_free(loaded); }};
}

} // namespace detail

using memory_group = uint32_t;

namespace info {
enum class device : unsigned { bdf, name };
}

// It carries its xclbin along, so nothing needs to keep a table of them.
class uuid {
public:
  uuid() = default;
  explicit uuid(detail::file of) : file(std::move(of)) {}
  explicit operator bool() const { return bool(file); }
  bool operator==(const uuid &other) const { return to_string() == other.to_string(); }
  bool operator!=(const uuid &other) const { return !(*this == other); }
  std::string to_string() const {
    std::string text;
    for (int i = 0; i < 16; i++) {
      uint8_t byte = file ? ts_xrt_file_uuid(file.get())[i] : 0;
      text += std::string(i >= 4 && i <= 10 && i % 2 == 0, '-') + "0123456789abcdef"[byte >> 4] +
              "0123456789abcdef"[byte & 15];
    }
    return text;
  }
  detail::file file;
};

class xclbin {
public:
  class kernel {
  public:
    kernel() = default;
    explicit kernel(std::string called) : name(std::move(called)) {}
    std::string get_name() const { return name; }

  private:
    std::string name;
  };

  xclbin() = default;
  explicit xclbin(const std::string &path) : file(detail::open(path)) {}
  explicit xclbin(const std::vector<char> &data) : file(detail::open("the xclbin", data.data(), data.size())) {}
  explicit operator bool() const { return bool(file); }
  uuid get_uuid() const { return uuid(file); }
  std::vector<kernel> get_kernels() const {
    std::vector<kernel> kernels;
    while (const char *name = ts_xrt_file_kernel(detail::live(file), kernels.size()))
      kernels.emplace_back(name);
    return kernels;
  }

private:
  detail::file file;
};

class elf {
public:
  elf() = default;
  explicit elf(const std::string &path) : file(detail::open(path)) {}
  elf(const void *data, size_t bytes) : file(detail::open("the ELF", data, bytes)) {}
  explicit elf(std::istream &stream) {
    std::string data(std::istreambuf_iterator<char>(stream), {});
    file = detail::open("the ELF", data.data(), data.size());
  }
  detail::file file;
};

class module {
public:
  module() = default;
  explicit module(const elf &instructions) : file(instructions.file) {}
  detail::file file;
};

class device {
public:
  device() = default;
  explicit device(unsigned index) : name(detail::checked(ts_xrt_device_name(index))) {}
  explicit device(int index) : device(static_cast<unsigned>(index)) {}
  explicit operator bool() const { return !name.empty(); }
  uuid register_xclbin(const xclbin &design) { return design.get_uuid(); }
  uuid load_xclbin(const xclbin &) {
    throw std::runtime_error("an NPU does not support load_xclbin; use register_xclbin and a hw_context");
  }
  uuid load_xclbin(const std::string &path) { return load_xclbin(xclbin(path)); }
  template <info::device what> std::string get_info() const {
    return what == info::device::name ? name : "0000:00:00.0";
  }

private:
  std::string name;
};

class hw_context {
public:
  enum class access_mode : uint8_t { exclusive, shared };
  using qos_type = std::map<std::string, uint32_t>;
  using cfg_param_type = qos_type;

  hw_context() = default;
  hw_context(const device &on, const uuid &design, access_mode = access_mode::shared)
      : loaded(detail::load(design.file)), owner(on) {}
  hw_context(const device &on, const uuid &design, const qos_type &) : hw_context(on, design) {}
  hw_context(const device &on, const elf &design) : loaded(detail::load(design.file)), owner(on) {}
  explicit operator bool() const { return bool(loaded); }
  device get_device() const { return owner; }
  detail::context loaded;

private:
  device owner;
};

class bo {
public:
  enum class flags : uint32_t {
    normal = XCL_BO_FLAGS_NONE,
    cacheable = XCL_BO_FLAGS_CACHEABLE,
    host_only = XCL_BO_FLAGS_HOST_ONLY
  };

  // A device or a context: it makes no difference which.
  struct owner {
    owner(const device &) {}
    owner(const hw_context &) {}
  };

  bo() = default;
  bo(owner, size_t bytes, memory_group) : bo(bytes, nullptr) {}
  bo(owner, size_t bytes, uint32_t, memory_group) : bo(bytes, nullptr) {}
  bo(owner, size_t bytes, flags, memory_group) : bo(bytes, nullptr) {}
  bo(owner, void *host, size_t bytes, uint32_t, memory_group) : bo(bytes, host) {}
  bo(owner, void *host, size_t bytes, flags, memory_group) : bo(bytes, host) {}
  bo(const bo &parent, size_t bytes, size_t offset)
      : handle(detail::checked(ts_xrt_bo_part(detail::live(parent.handle), bytes, offset)), ts_xrt_bo_free) {}

  explicit operator bool() const { return bool(handle); }
  size_t size() const { return ts_xrt_bo_size(detail::live(handle)); }
  void *map() { return part(0, 0); }
  template <typename Pointer> Pointer map() { return reinterpret_cast<Pointer>(map()); }
  void write(const void *from, size_t bytes, size_t offset) { std::memcpy(part(bytes, offset), from, bytes); }
  void write(const void *from) { write(from, size(), 0); }
  void read(void *to, size_t bytes, size_t offset) { std::memcpy(to, part(bytes, offset), bytes); }
  void read(void *to) { read(to, size(), 0); }
  void sync(xclBOSyncDirection direction, size_t bytes, size_t offset) {
    detail::checked(ts_xrt_bo_sync(detail::live(handle), direction == XCL_BO_SYNC_BO_TO_DEVICE, bytes, offset));
  }
  void sync(xclBOSyncDirection direction) { sync(direction, size(), 0); }
  std::shared_ptr<ts_xrt_bo> handle;

protected:
  bo(size_t bytes, void *host) : handle(detail::checked(ts_xrt_bo_create(bytes, host)), ts_xrt_bo_free) {}

private:
  void *part(size_t bytes, size_t offset) {
    return detail::checked(ts_xrt_bo_map(detail::live(handle), bytes, offset));
  }
};

class run;

class kernel {
public:
  kernel() = default;
  kernel(const hw_context &in, const std::string &called) : kernel(in, module(), called) {}
  explicit operator bool() const { return bool(context); }
  int group_id(int argument) const { return argument; }
  std::string get_name() const { return name; }
  template <typename... Arguments> run operator()(Arguments &&...arguments) const;

protected:
  kernel(const hw_context &in, const module &with, const std::string &called)
      : context(in.loaded), instructions(with.file), name(called) {
    detail::checked(ts_xrt_context_has_kernel(detail::live(context), name.c_str()));
  }

private:
  friend class run;
  detail::context context;
  detail::file instructions;
  std::string name;
};

class run {
public:
  class command_error : public std::runtime_error {
  public:
    explicit command_error(ert_cmd_state ended)
        : std::runtime_error(ended == ERT_CMD_STATE_TIMEOUT ? "the run timed out" : "the run failed"), state(ended) {}
    ert_cmd_state get_command_state() const { return state; }

  private:
    ert_cmd_state state;
  };

  run() = default;
  explicit run(const kernel &of) : shared(std::make_shared<call>(call{of, {}, {}, ERT_CMD_STATE_NEW})) {}
  explicit operator bool() const { return bool(shared); }

  void set_arg(int index, const bo &buffer) { place(index, {detail::live(buffer.handle), 0}, buffer); }
  template <typename Number,
            typename = std::enable_if_t<std::is_arithmetic<Number>::value || std::is_enum<Number>::value>>
  void set_arg(int index, Number value) {
    place(index, {nullptr, static_cast<uint64_t>(value)}, bo());
  }
  void set_arg(int index, std::nullptr_t) { set_arg(index, 0); }

  void start() {
    call *it = detail::live(shared);
    it->state =
        static_cast<ert_cmd_state>(ts_xrt_run(detail::live(it->of.context), it->of.name.c_str(),
                                              it->of.instructions.get(), it->arguments.data(), it->arguments.size()));
  }
  template <typename... Arguments> void operator()(Arguments &&...arguments) {
    int index = 0;
    (void)std::initializer_list<int>{(set_arg(index++, arguments), 0)...};
    start();
  }
  ert_cmd_state state() const { return detail::live(shared)->state; }
  ert_cmd_state wait(std::chrono::milliseconds = {}) const { return state(); }
  ert_cmd_state wait(unsigned) const { return state(); }
  std::cv_status wait2(std::chrono::milliseconds = {}) const {
    if (state() != ERT_CMD_STATE_COMPLETED)
      throw command_error(state());
    return std::cv_status::no_timeout;
  }

private:
  struct call {
    kernel of;
    std::vector<ts_xrt_argument> arguments;
    std::vector<bo> buffers; // kept alive
    ert_cmd_state state;
  };

  void place(size_t index, ts_xrt_argument argument, const bo &buffer) {
    call *it = detail::live(shared);
    it->arguments.resize(std::max(it->arguments.size(), index + 1));
    it->buffers.resize(it->arguments.size());
    it->arguments.at(index) = argument;
    it->buffers.at(index) = buffer;
  }

  std::shared_ptr<call> shared;
};

template <typename... Arguments> run kernel::operator()(Arguments &&...arguments) const {
  run started(*this);
  started(std::forward<Arguments>(arguments)...);
  return started;
}

class runlist {
public:
  using command_error = run::command_error;

  runlist() = default;
  explicit runlist(const hw_context &) : runs(std::make_shared<std::vector<run>>()) {}
  void add(const run &next) { detail::live(runs)->push_back(next); }
  void reset() { detail::live(runs)->clear(); }
  void execute() {
    for (run &each : *detail::live(runs))
      if (each.start(), each.state() != ERT_CMD_STATE_COMPLETED)
        break;
  }
  std::cv_status wait(std::chrono::milliseconds = {}) const {
    for (const run &each : *detail::live(runs))
      each.wait2();
    return std::cv_status::no_timeout;
  }

private:
  std::shared_ptr<std::vector<run>> runs;
};

namespace ext {

class bo : public xrt::bo {
public:
  bo(owner, size_t bytes) : xrt::bo(bytes, nullptr) {}
  bo(owner, void *host, size_t bytes) : xrt::bo(bytes, host) {}
};

class kernel : public xrt::kernel {
public:
  kernel(const hw_context &in, const std::string &called) : xrt::kernel(in, called) {}
  kernel(const hw_context &in, const module &with, const std::string &called) : xrt::kernel(in, with, called) {}
};

} // namespace ext
} // namespace xrt
