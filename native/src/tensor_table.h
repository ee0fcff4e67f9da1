#pragma once

#include <napi.h>

#include <span>
#include <vector>

#include "heap_trimmer.h"
#include "host_tensor.h"
#include "id_table.h"
#include "owned.h"

namespace tfn {

using Handles = std::vector<Owned<TFE_TensorHandle>>;

// The tensors that one Node environment holds. Tells V8 their size, so that it collects the
// small objects that stand for them in time.
class TensorTable {
 public:
  explicit TensorTable(Napi::Env env) : env_(env) {}

  // `memory` is the tensor's, if it came from NewMemory.
  uint32_t Add(const TF_Tensor* tensor, Memory memory = nullptr);

  // Takes the handles. Returns each one's id, dtype, rank and sizes, valid until the next call.
  std::span<const double> Adopt(Handles& handles);

  TFE_TensorHandle* Get(double id) { return entries_.Get(id).handle.get(); }

  // The tensor in host memory: a second reference to it on a CPU, and a copy from a GPU.
  Owned<TF_Tensor> Resolve(double id);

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
  };

  uint32_t Register(Owned<TFE_TensorHandle> handle);
  void Account(int64_t bytes);

  Napi::Env env_;
  Status status_;
  IdTable<Entry> entries_{"tensor"};
  std::vector<double> descriptions_;
  int64_t unreported_bytes_ = 0;
  HeapTrimmer trimmer_;
};

}  // namespace tfn
