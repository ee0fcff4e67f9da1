#pragma once

#include <napi.h>

#include <optional>
#include <span>
#include <vector>

#include "heap_trimmer.h"
#include "host_tensor.h"
#include "id_table.h"
#include "owned.h"

namespace tfn {

using Handles = std::vector<Owned<TFE_TensorHandle>>;

// Memory that is not ours has no padding, but it is mapped a page at a time. So only the few
// buffers that end within an over-read of a page's end need a copy.
bool CanOverread(std::span<const char> bytes);

// The tensors that one Node environment holds. Tells V8 their size, so that it collects the
// small objects that stand for them in time.
class TensorTable {
 public:
  explicit TensorTable(Napi::Env env) : env_(env) {}

  uint32_t Add(const TF_Tensor* tensor);

  // A numeric tensor in memory from NewMemory, whose `size` has been checked. TensorFlow hears of
  // it only when `Get` is called, so our own kernels never pay for a handle.
  uint32_t Add(int64_t dtype, Shape shape, Memory memory, size_t size);

  // Memory that only our kernels may read, because it must be let go of on this thread.
  uint32_t AddBlock(Memory memory);

  // Takes the handles. Returns each one's id, dtype, rank and sizes, valid until the next call.
  std::span<const double> Adopt(Handles& handles);

  TFE_TensorHandle* Get(double id);

  // The tensor in host memory: a second reference to it on a CPU, and a copy from a GPU.
  Owned<TF_Tensor> Resolve(double id);

  struct Elements {
    Memory owner;
    std::span<const char> bytes;
  };

  // A numeric tensor's elements, in host memory.
  Elements ElementsOf(double id);

  // The elements, where the kernels may over-read them.
  const Memory& PaddedMemory(double id);

  void Remove(double id) {
    // A statement of its own, so that the tensor has gone before the heap is measured.
    const int64_t bytes = entries_.Remove(id).bytes;
    Account(-bytes);
  }

  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    Owned<TFE_TensorHandle> handle;
    int64_t bytes;
    Memory memory;
    // What `memory` holds, for as long as there is no handle.
    int64_t dtype = 0;
    Shape shape = {};
    size_t size = 0;
  };

  uint32_t Register(Owned<TFE_TensorHandle> handle);
  void Account(int64_t bytes);
  const Status& status() { return status_ ? *status_ : status_.emplace(); }

  Napi::Env env_;
  std::optional<Status> status_;
  IdTable<Entry> entries_{"tensor"};
  std::vector<double> descriptions_;
  int64_t unreported_bytes_ = 0;
  HeapTrimmer trimmer_;
};

}  // namespace tfn
