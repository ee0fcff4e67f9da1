// Moving a few bytes whose number is not known until the kernel runs.
#pragma once

#include <cstring>

#include "runtime/kernel.h"

namespace tfn {

// Sixteen bytes are one vector on every target.
using Block = uint8_t __attribute__((vector_size(16)));

template <typename T>
TFN_INLINE T LoadAs(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
TFN_INLINE void StoreAs(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// From here on memcpy and memset repay the call, which in WebAssembly leaves the module.
constexpr Index kLibraryBytes = 1024;

// Covers sizeof(T) to 2 * sizeof(T) bytes with two moves that may overlap.
template <typename T>
TFN_INLINE void CopyEnds(uint8_t* y, const uint8_t* x, Index bytes) {
  StoreAs(y, LoadAs<T>(x));
  StoreAs(y + bytes - sizeof(T), LoadAs<T>(x + bytes - sizeof(T)));
}

TFN_INLINE void CopyBytes(uint8_t* y, const uint8_t* x, Index bytes) {
  if (bytes < 16) {
    if (bytes >= 8) return CopyEnds<uint64_t>(y, x, bytes);
    if (bytes >= 4) return CopyEnds<uint32_t>(y, x, bytes);
    if (bytes >= 2) return CopyEnds<uint16_t>(y, x, bytes);
    if (bytes == 1) *y = *x;
  } else if (bytes < kLibraryBytes) {
    Index i = 0;
    for (; i + 32 < bytes; i += 32) CopyEnds<Block>(y + i, x + i, 32);
    i = std::min(i, bytes - 16);
    CopyEnds<Block>(y + i, x + i, bytes - i);
  } else {
    std::memcpy(y, x, bytes);
  }
}

// Calls `body(T{})` with a type of `bytes`, which is 1, 2, 4, 8 or 16.
template <typename Body>
TFN_INLINE void WithItemType(Index bytes, const Body& body) {
  if (bytes == 4) return body(uint32_t{});
  if (bytes == 8) return body(uint64_t{});
  if (bytes == 1) return body(uint8_t{});
  if (bytes == 2) return body(uint16_t{});
  body(Block{});
}

// An element of any integer dtype that can be an index.
TFN_INLINE int64_t LoadIndex(const void* indices, DType dtype, Index i) {
  if (dtype == DType::kInt32) return static_cast<const int32_t*>(indices)[i];
  if (dtype == DType::kInt64) return static_cast<const int64_t*>(indices)[i];
  if (dtype == DType::kInt16) return static_cast<const int16_t*>(indices)[i];
  if (dtype == DType::kInt8) return static_cast<const int8_t*>(indices)[i];
  return static_cast<const uint8_t*>(indices)[i];
}

}  // namespace tfn
