#include "host_tensor.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "large_blocks.h"

namespace tfn {
namespace {

// libtensorflow aborts past this rank.
constexpr size_t kMaxRank = 254;
// TF_NewTensor copies memory that is less aligned, and strings do not survive a bytewise copy.
constexpr std::align_val_t kAlignment{64};

int64_t CountElements(const Shape& shape) {
  if (shape.size() > kMaxRank) {
    Invalid("Rank " + std::to_string(shape.size()) + " is over the limit of 254.");
  }
  // A zero does not excuse the other sizes: TensorFlow multiplies them in any order.
  int64_t product = 1;
  for (const int64_t size : shape) {
    if (__builtin_mul_overflow(product, std::max<int64_t>(size, 1), &product)) {
      Invalid("The shape has too many elements.");
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : product;
}

bool IsNumeric(int64_t dtype) {
  return dtype >= TF_FLOAT && dtype <= TF_UINT64 && dtype != TF_STRING && dtype != TF_RESOURCE &&
         dtype != TF_VARIANT;
}

void CheckCount(size_t given, int64_t needed) {
  if (given == static_cast<size_t>(needed)) return;
  Invalid("The shape has " + std::to_string(needed) + " elements, but the data has " +
          std::to_string(given) + ".");
}

size_t WidthOf(int64_t dtype) {
  if (!IsNumeric(dtype)) Invalid(std::to_string(dtype) + " is not the code of a numeric dtype.");
  switch (dtype) {
    case TF_BOOL:
    case TF_INT8:
    case TF_UINT8:
    case TF_QINT8:
    case TF_QUINT8:
      return 1;
    case TF_HALF:
    case TF_BFLOAT16:
    case TF_INT16:
    case TF_UINT16:
    case TF_QINT16:
    case TF_QUINT16:
      return 2;
    case TF_DOUBLE:
    case TF_INT64:
    case TF_UINT64:
    case TF_COMPLEX64:
      return 8;
    case TF_COMPLEX128:
      return 16;
    default:
      return 4;
  }
}

void FreeStrings(void* data, size_t bytes, void*) {
  for (TF_TString& item : std::span(static_cast<TF_TString*>(data), bytes / sizeof(TF_TString))) {
    tf.TF_StringDealloc(&item);
  }
  operator delete(data, kAlignment);
}

}  // namespace

Memory NewMemory(size_t bytes) {
#ifdef TFN_SANITIZE
  // Kernels may read the padding, so AddressSanitizer cannot be the one to notice a write there.
  constexpr char kMark = 0x5a;
  char* marked = static_cast<char*>(operator new(bytes + kOverreadBytes, kAlignment));
  std::memset(marked, kMark, bytes + kOverreadBytes);
  return {marked, [bytes](char* data) {
            const std::span padding(data + bytes, kOverreadBytes);
            if (std::ranges::count(padding, +kMark) != kOverreadBytes) __builtin_trap();
            operator delete(data, kAlignment);
          }};
#else
  if (bytes >= LargeBlocks::kLeastBytes) return LargeBlocks::Take(bytes + kOverreadBytes);
#endif
  return {static_cast<char*>(operator new(bytes + kOverreadBytes, kAlignment)),
          [](char* data) { operator delete(data, kAlignment); }};
}

void CheckSize(int64_t dtype, const Shape& shape, size_t bytes) {
  const size_t width = WidthOf(dtype);
  if (bytes % width != 0) Invalid("The data ends inside an element.");
  CheckCount(bytes / width, CountElements(shape));
}

size_t ByteSizeOf(int64_t dtype, const Shape& shape) {
  int64_t bytes;
  if (__builtin_mul_overflow(CountElements(shape), WidthOf(dtype), &bytes)) throw std::bad_alloc();
  return bytes;
}

Owned<TF_Tensor> NewNumericTensor(int64_t dtype, const Shape& shape, Memory memory, size_t bytes) {
  CheckSize(dtype, shape, bytes);
  char* data = memory.get();
  const auto release = [](void*, size_t, void* owner) { delete static_cast<Memory*>(owner); };
  return Owned<TF_Tensor>(tf.TF_NewTensor(static_cast<TF_DataType>(dtype), shape.data(),
                                          shape.size(), data, bytes, release,
                                          new Memory(std::move(memory))));
}

Owned<TF_Tensor> NewStringTensor(const Shape& shape, const std::vector<std::string>& strings) {
  CheckCount(strings.size(), CountElements(shape));
  const size_t bytes = strings.size() * sizeof(TF_TString);
  auto* items = static_cast<TF_TString*>(operator new(bytes, kAlignment));
  for (size_t i = 0; i < strings.size(); ++i) {
    tf.TF_StringInit(&items[i]);
    tf.TF_StringCopy(&items[i], strings[i].data(), strings[i].size());
  }
  return Owned<TF_Tensor>(
      tf.TF_NewTensor(TF_STRING, shape.data(), shape.size(), items, bytes, FreeStrings, nullptr));
}

Owned<TF_Tensor> NewView(TF_Tensor* source, int64_t dtype, const Shape& shape) {
  if (dtype == TF_STRING) {
    const std::vector<std::string_view> strings = StringsOf(source);
    return NewStringTensor(shape, {strings.begin(), strings.end()});
  }
  CheckSize(dtype, shape, BytesOf(source).size());
  const Status status;
  Owned<TF_Tensor> view = NewNumericTensor(dtype, {0}, NewMemory(0), 0);
  tf.TF_TensorBitcastFrom(source, static_cast<TF_DataType>(dtype), view.get(), shape.data(),
                          shape.size(), status);
  status.Check();
  return view;
}

std::span<const char> BytesOf(TF_Tensor* tensor) {
  const TF_DataType dtype = tf.TF_TensorType(tensor);
  if (!IsNumeric(dtype)) Invalid("Only a numeric tensor can be read as bytes.");
  // Not TF_TensorByteSize, which is the size of a buffer that a slice may share.
  const size_t bytes = tf.TF_TensorElementCount(tensor) * tf.TF_DataTypeSize(dtype);
  return {static_cast<const char*>(tf.TF_TensorData(tensor)), bytes};
}

std::vector<std::string_view> StringsOf(TF_Tensor* tensor) {
  if (tf.TF_TensorType(tensor) != TF_STRING) Invalid("The tensor does not hold strings.");
  const auto* items = static_cast<const TF_TString*>(tf.TF_TensorData(tensor));
  std::vector<std::string_view> strings;
  for (const TF_TString& item : std::span(items, tf.TF_TensorElementCount(tensor))) {
    strings.emplace_back(tf.TF_StringGetDataPointer(&item), tf.TF_StringGetSize(&item));
  }
  return strings;
}

}  // namespace tfn
