// The row operations that every factorization is made of. Matrices are row-major.
#pragma once

#include "linalg/complex.h"

namespace tfn::plain {

// Two doubles in one register, at any alignment.
using Pair [[gnu::vector_size(16), gnu::aligned(8)]] = double;

// y += factor * x
TFN_NOINLINE inline void AddScaled(double* y, const double* x, double factor, Index count) {
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    *reinterpret_cast<Pair*>(y + i) += *reinterpret_cast<const Pair*>(x + i) * factor;
    *reinterpret_cast<Pair*>(y + i + 2) += *reinterpret_cast<const Pair*>(x + i + 2) * factor;
  }
  for (; i < count; i++) y[i] += x[i] * factor;
}

TFN_NOINLINE inline void AddScaled(Complex* y, const Complex* x, Complex factor, Index count) {
  for (Index i = 0; i < count; i++) y[i] = y[i] + x[i] * factor;
}

// The sum of conj(x) * y.
TFN_NOINLINE inline double Dot(const double* x, const double* y, Index count) {
  Pair even = {}, odd = {};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    even += *reinterpret_cast<const Pair*>(x + i) * *reinterpret_cast<const Pair*>(y + i);
    odd += *reinterpret_cast<const Pair*>(x + i + 2) * *reinterpret_cast<const Pair*>(y + i + 2);
  }
  double sum = (even + odd)[0] + (even + odd)[1];
  for (; i < count; i++) sum += x[i] * y[i];
  return sum;
}

TFN_NOINLINE inline Complex Dot(const Complex* x, const Complex* y, Index count) {
  Complex sum = 0;
  for (Index i = 0; i < count; i++) sum = sum + Conjugate(x[i]) * y[i];
  return sum;
}

template <typename T>
TFN_COLD void Divide(T* x, T divisor, Index count, Index stride = 1) {
  for (Index i = 0; i < count; i++) x[i * stride] = x[i * stride] / divisor;
}

// Fills [rows, columns] with from[row * row_step + column * column_step], or with the identity.
template <typename T>
TFN_COLD void Gather(T* to, Index rows, Index columns, const T* from = nullptr, Index row_step = 0,
                     Index column_step = 1, bool conjugates = false) {
  for (Index row = 0; row < rows; row++) {
    for (Index column = 0; column < columns; column++) {
      const T value = from ? from[row * row_step + column * column_step] : T(row == column);
      *to++ = conjugates ? Conjugate(value) : value;
    }
  }
}

template <typename T>
TFN_COLD void SwapRows(T* matrix, Index a, Index b, Index columns) {
  for (Index i = 0; i < columns; i++) std::swap(matrix[a * columns + i], matrix[b * columns + i]);
}

}  // namespace tfn::plain
