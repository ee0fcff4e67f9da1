#include "commands/linalg.gen.h"
#include "linalg/orthogonal.h"

namespace tfn {
namespace plain {
namespace {

// Reads the lower triangle. A matrix that is not positive definite gives NaN.
template <typename T>
TFN_COLD void Cholesky(const T* a, Index n, T* l) {
  bool has_failed = false;
  for (Index i = 0; i < n; i++) {
    T* row = l + i * n;
    for (Index j = 0; j <= i; j++) {
      const T rest = a[i * n + j] - Dot(l + j * n, row, j);
      has_failed |= j == i && RealPart(rest) <= 0;
      row[j] = j == i ? T(std::sqrt(RealPart(rest))) : rest / RealPart(l[j * n + j]);
    }
  }
  for (Index i = 0; i < n * n; i++) {
    if (i % n > i / n) {
      l[i] = 0;
    } else if (has_failed) {
      l[i] = l[i] * NAN;
    }
  }
}

// With partial pivoting. Returns the determinant of the permutation.
template <typename T>
TFN_COLD int Lu(T* a, Index n, int32_t* order) {
  int sign = 1;
  for (Index i = 0; i < n; i++) order[i] = i;
  for (Index k = 0; k < n; k++) {
    Index best = k;
    for (Index i = k + 1; i < n; i++) {
      if (Magnitude(a[i * n + k]) > Magnitude(a[best * n + k])) best = i;
    }
    if (best != k) sign = -sign;
    SwapRows(a, k, best, n);
    std::swap(order[k], order[best]);
    T* pivot = a + k * n + k;
    if (Magnitude(*pivot) == 0) continue;
    Divide(pivot + n, *pivot, n - k - 1, n);
    for (Index i = 1; i < n - k; i++)
      AddScaled(pivot + i * n + 1, pivot + 1, -pivot[i * n], n - k - 1);
  }
  return sign;
}

template <typename T>
TFN_COLD void Substitute(const T* a, Index n, T* x, Index width, bool is_lower, bool has_diagonal) {
  for (Index step = 0; step < n; step++) {
    const Index i = is_lower ? step : n - 1 - step, first = is_lower ? 0 : i + 1;
    for (Index j = first; j < first + step; j++) {
      AddScaled(x + i * width, x + j * width, -a[i * n + j], width);
    }
    if (has_diagonal) Divide(x + i * width, a[i * n + i], width);
  }
}

template <typename T>
TFN_COLD void Factor(const FactorCommand& c, Context& context, Index matrix) {
  using Routine = FactorCommand::Routine;
  const Index rows = c.rows, n = c.columns, width = c.width, count = c.buffers.size();
  const T* a = context.Get<T>(c.a) + matrix * rows * n;
  const T* b = c.b ? context.Get<T>(c.b) + matrix * n * width : nullptr;
  T* out[4];
  for (Index i = 0; i < count; i++) {
    out[i] = reinterpret_cast<T*>(context.Get(c.buffers[i]) + matrix * c.strides[i]);
  }
  if (c.routine == Routine::kCholesky) return Cholesky(a, n, out[0]);
  if (c.routine >= Routine::kSvd) {
    T* u = c.routine == Routine::kSvd ? out[1] : nullptr;
    return Diagonalize(a, rows, n, out[0], u, out[count - 2], width, out[count - 1]);
  }

  const bool pivots = c.routine <= Routine::kSolve;
  T* copy = out[count - 1 - pivots];
  Gather(copy, rows, n, a, c.is_adjoint ? 1 : n, c.is_adjoint ? n : 1, c.is_adjoint);
  if (c.routine == Routine::kQr) {
    Qr(copy, rows, n, out[0], width, copy + rows * n);
    for (Index i = 0; i < width * n; i++) out[1][i] = i % n < i / n ? T(0) : copy[i];
    return;
  }
  if (!pivots) {
    Gather(out[0], n, width, b, width);
    return Substitute(copy, n, out[0], width, c.routine == Routine::kSolveLower, true);
  }

  int32_t* order = reinterpret_cast<int32_t*>(out[count - 1]);
  const bool is_logarithmic = c.routine == Routine::kLogDeterminant;
  T product = Lu(copy, n, order);
  double logarithm = 0;
  bool is_invertible = true;
  for (Index i = 0; i < n; i++) {
    const T pivot = copy[i * n + i];
    const double size = Magnitude(pivot);
    is_invertible &= size > 0;
    const T phase = size == 0          ? T(0)
                    : std::isinf(size) ? T(RealPart(pivot) < 0 ? -1 : 1)
                                       : pivot / size;
    product = product * (is_logarithmic ? phase : pivot);
    if (is_logarithmic) logarithm += std::log(size);
  }
  if (is_logarithmic || c.routine == Routine::kDeterminant) {
    *out[0] = product;
    if (is_logarithmic) *out[1] = logarithm;
  } else if (!is_invertible) {
    context.Fail(0, matrix);
  } else if (c.routine == Routine::kSolve) {
    for (Index i = 0; i < n * width; i++) {
      const Index row = order[i / width], column = i % width;
      out[0][i] = b ? b[row * width + column] : T(row == column);
    }
    Substitute(copy, n, out[0], width, true, false);
    Substitute(copy, n, out[0], width, false, true);
  }
}

}  // namespace
}  // namespace plain

TFN_KERNEL(Factor) {
  const auto factor = c.is_complex ? plain::Factor<plain::Complex> : plain::Factor<double>;
  const float cost = 100 + 2.f * c.rows * c.columns * (c.columns + c.width);
  context.ParallelFor(c.batch, cost, [&](Index begin, Index end) {
    for (Index matrix = begin; matrix < end; matrix++) factor(c, context, matrix);
  });
}

}  // namespace tfn
