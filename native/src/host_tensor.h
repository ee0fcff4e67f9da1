// Tensors in host memory, made from and read into plain bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "owned.h"

namespace tfn {

using Shape = std::vector<int64_t>;

using Memory = std::shared_ptr<char>;

// How far past a buffer the kernels may read.
constexpr size_t kOverreadBytes = 64;

// Uninitialised, aligned as TensorFlow needs, and safe to over-read.
Memory NewMemory(size_t bytes);

// The bytes that a numeric tensor needs. This and the next work before libtensorflow is open.
size_t ByteSizeOf(int64_t dtype, const Shape& shape);

// Throws unless `bytes` are exactly as many as the dtype and shape call for.
void CheckSize(int64_t dtype, const Shape& shape, size_t bytes);

// Shares `memory`, whose `bytes` must be exactly as many as the dtype and shape call for.
Owned<TF_Tensor> NewNumericTensor(int64_t dtype, const Shape& shape, Memory memory, size_t bytes);

Owned<TF_Tensor> NewStringTensor(const Shape& shape, const std::vector<std::string>& strings);

// The same elements in another shape or, if they are numeric, as another dtype of the same total
// size. Numeric memory is shared, not copied.
Owned<TF_Tensor> NewView(TF_Tensor* source, int64_t dtype, const Shape& shape);

// Both point into the tensor.
std::span<const char> BytesOf(TF_Tensor* tensor);
std::vector<std::string_view> StringsOf(TF_Tensor* tensor);

}  // namespace tfn
