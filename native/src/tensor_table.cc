#include "tensor_table.h"

#include <algorithm>
#include <cstdlib>

namespace tfn {
namespace {

// About what a handle and its tensor cost with no elements.
constexpr int64_t kHandleBytes = 512;
// Reports to V8 are batched, since most tensors are small and short-lived.
constexpr int64_t kReportBytes = 1 << 20;

}  // namespace

bool CanOverread([[maybe_unused]] std::span<const char> bytes) {
#ifdef TFN_SANITIZE
  return false;
#else
  constexpr uintptr_t kSmallestPage = 4096;
  const uintptr_t last = reinterpret_cast<uintptr_t>(bytes.data()) + bytes.size() - 1;
  return !bytes.empty() && last / kSmallestPage == (last + kOverreadBytes) / kSmallestPage;
#endif
}

uint32_t TensorTable::Add(const TF_Tensor* tensor) {
  descriptions_.clear();
  return Register(status().Own(tf.TFE_NewTensorHandle(tensor, status())));
}

uint32_t TensorTable::Add(int64_t dtype, Shape shape, Memory memory, size_t size) {
  const int64_t cost = size + kHandleBytes;
  const uint32_t id =
      entries_.Add({nullptr, cost, std::move(memory), dtype, std::move(shape), size});
  Account(cost);
  return id;
}

uint32_t TensorTable::AddBlock(Memory memory) {
  // With no dtype, `Get` refuses it.
  return entries_.Add({nullptr, 0, std::move(memory)});
}

TFE_TensorHandle* TensorTable::Get(double id) {
  Entry& entry = entries_.Get(id);
  if (!entry.handle) {
    const auto tensor = NewNumericTensor(entry.dtype, entry.shape, entry.memory, entry.size);
    entry.handle = status().Own(tf.TFE_NewTensorHandle(tensor.get(), status()));
  }
  return entry.handle.get();
}

std::span<const double> TensorTable::Adopt(Handles& handles) {
  entries_.CheckRoom(handles.size());
  descriptions_.clear();
  for (auto& handle : handles) Register(std::move(handle));
  return descriptions_;
}

Owned<TF_Tensor> TensorTable::Resolve(double id) {
  TFE_TensorHandle* handle = Get(id);
  const TF_DataType dtype = tf.TFE_TensorHandleDataType(handle);
  if (dtype == TF_RESOURCE || dtype == TF_VARIANT) {
    Invalid("A resource or variant is opaque: only ops can use it.");
  }
  return status().Own(tf.TFE_TensorHandleResolve(handle, status()));
}

TensorTable::Elements TensorTable::ElementsOf(double id) {
  const Entry& entry = entries_.Get(id);
  if (!entry.handle) return {entry.memory, {entry.memory.get(), entry.size}};
  const std::shared_ptr<TF_Tensor> tensor = Resolve(id);
  const std::span<const char> bytes = BytesOf(tensor.get());
  return {Memory(tensor, const_cast<char*>(bytes.data())), bytes};
}

const Memory& TensorTable::PaddedMemory(double id) {
  Memory& memory = entries_.Get(id).memory;
  if (memory) return memory;
  const auto [owner, bytes] = ElementsOf(id);
  if (CanOverread(bytes)) return memory = owner;
  memory = NewMemory(bytes.size());
  std::ranges::copy(bytes, memory.get());
  return memory;
}

uint32_t TensorTable::Register(Owned<TFE_TensorHandle> handle) {
  const TF_DataType dtype = tf.TFE_TensorHandleDataType(handle.get());
  const int rank = tf.TFE_TensorHandleNumDims(handle.get(), status());
  const size_t start = descriptions_.size();
  descriptions_.push_back(0);
  descriptions_.push_back(dtype);
  descriptions_.push_back(rank);

  uint64_t bytes = tf.TF_DataTypeSize(dtype);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t size = tf.TFE_TensorHandleDim(handle.get(), axis, status());
    descriptions_.push_back(size);
    bytes *= size;
  }
  if (dtype == TF_STRING) {
    const auto tensor = status().Own(tf.TFE_TensorHandleResolve(handle.get(), status()));
    for (const auto text : StringsOf(tensor.get())) bytes += sizeof(TF_TString) + text.size();
  }

  const int64_t cost = bytes + kHandleBytes;
  const uint32_t id = entries_.Add({std::move(handle), cost, nullptr});
  descriptions_[start] = id;
  Account(cost);
  return id;
}

void TensorTable::Account(int64_t bytes) {
  trimmer_.Count(bytes);
  unreported_bytes_ += bytes;
  if (std::abs(unreported_bytes_) < kReportBytes) return;
  // V8 aborts on a single change of 32 GiB.
  constexpr int64_t kMostBytes = int64_t{16} << 30;
  while (unreported_bytes_ != 0) {
    const int64_t part = std::clamp(unreported_bytes_, -kMostBytes, kMostBytes);
    unreported_bytes_ -= part;
    Napi::MemoryManagement::AdjustExternalMemory(env_, part);
  }
}

}  // namespace tfn
