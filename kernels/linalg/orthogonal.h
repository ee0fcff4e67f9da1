// QR by Householder reflections, and singular vectors and eigenvectors by Jacobi rotations.
#pragma once

#include <cfloat>

#include "linalg/rows.h"

namespace tfn::plain {

// Applies I - tau v v* to the rows and columns of `target` from `k` on. Below its leading 1, v is
// the part of a's column `k` under the diagonal.
template <typename T>
TFN_COLD void Reflect(const T* a, Index rows, Index columns, Index k, T tau, T* target, Index width,
                      Index first, T* sums) {
  const Index count = width - first;
  const auto v = [&](Index row) { return row == k ? T(1) : a[row * columns + k]; };
  target += first;
  Gather(sums, 1, count, target + k * width);
  for (Index i = k + 1; i < rows; i++) AddScaled(sums, target + i * width, Conjugate(v(i)), count);
  for (Index i = k; i < rows; i++) AddScaled(target + i * width, sums, -tau * v(i), count);
}

// Leaves R on and above a's diagonal, with LAPACK's signs, and `width` columns of Q in `q`.
// `work` has room for 2 * (rows + columns).
template <typename T>
TFN_COLD void Qr(T* a, Index rows, Index columns, T* q, Index width, T* work) {
  const Index steps = std::min(rows, columns);
  T *taus = work, *sums = work + steps;
  for (Index k = 0; k < steps; k++) {
    T* head = a + k * columns + k;
    Gather(sums, 1, rows - k, head, 0, columns);
    const double tail = RealPart(Dot(sums + 1, sums + 1, rows - k - 1));
    taus[k] = 0;
    if (tail <= DBL_MIN && Magnitude(*head - T(RealPart(*head))) == 0) continue;
    const double length = std::sqrt(RealPart(Dot(sums, sums, 1)) + tail);
    const T beta = RealPart(*head) >= 0 ? -length : length;
    Divide(head + columns, *head - beta, rows - k - 1, columns);
    taus[k] = Conjugate((beta - *head) / RealPart(beta));
    *head = beta;
    Reflect(a, rows, columns, k, taus[k], a, columns, k + 1, sums);
  }
  Gather(q, rows, width);
  for (Index k = steps; k-- > 0;)
    Reflect(a, rows, columns, k, Conjugate(taus[k]), q, width, k, sums);
}

// Rotates pairs of rows until their first `length` items are orthogonal, then sorts the rows by the
// norm of those, which it leaves in `norms`. The rest of each row records the rotations.
template <typename T>
TFN_COLD void Orthogonalize(T* w, Index count, Index length, double* norms, bool is_ascending) {
  constexpr int kMaxSweeps = 60;
  const Index width = length + count;
  bool has_rotated = true;
  for (int sweep = 0;; sweep++) {
    for (Index i = 0; i < count; i++)
      norms[i] = RealPart(Dot(w + i * width, w + i * width, length));
    if (!has_rotated || sweep == kMaxSweeps) break;
    has_rotated = false;
    for (Index i = 0; i < count; i++) {
      for (Index j = i + 1; j < count; j++) {
        T *x = w + i * width, *y = w + j * width;
        const T product = Dot(x, y, length);
        const double size = Magnitude(product);
        if (!(size > 4 * DBL_EPSILON * std::sqrt(std::abs(norms[i] * norms[j])) + 1e-100)) continue;
        const double zeta = (norms[j] - norms[i]) / (2 * size);
        const double tangent =
            std::copysign(1 / (std::abs(zeta) + std::sqrt(1 + zeta * zeta)), zeta);
        const double secant = std::sqrt(1 + tangent * tangent);
        // A rotation is three shears.
        const T shear = Conjugate(product) * (-tangent / (1 + secant) / size);
        AddScaled(x, y, shear, width);
        AddScaled(y, x, product * (tangent / secant / size), width);
        AddScaled(x, y, shear, width);
        norms[i] -= tangent * size;
        norms[j] += tangent * size;
        has_rotated = true;
      }
    }
  }
  for (Index i = 0; i < count; i++) {
    Index next = i;
    for (Index j = i + 1; j < count; j++) {
      if (is_ascending ? norms[j] < norms[next] : norms[j] > norms[next]) next = j;
    }
    SwapRows(w, i, next, width);
    std::swap(norms[i], norms[next]);
    norms[i] = std::sqrt(norms[i]);
  }
}

// The singular values and vectors of `a` or, with no `u`, the eigenvalues and eigenvectors of the
// Hermitian matrix in its lower triangle. With m and n the longer and shorter side, `work` has
// room for (2m + n + 1) * n + 2 * (m + n).
template <typename T>
TFN_COLD void Diagonalize(const T* a, Index rows, Index columns, T* values, T* u, T* v, Index width,
                          T* work) {
  const bool is_wide = rows < columns, is_hermitian = !u;
  const Index m = std::max(rows, columns), n = std::min(rows, columns), stride = m + n;
  if (is_wide) std::swap(u, v);
  T *w = work, *tall = w + n * stride, *rest = tall + m * n;
  double* norms = reinterpret_cast<double*>(rest + 2 * stride);
  double scale = DBL_MIN, shift = 0;
  for (Index i = 0; i < n; i++) {
    for (Index j = 0; j < stride; j++) {
      const bool reads_row = is_hermitian ? j <= i : is_wide;
      T& item = w[i * stride + j];
      item = j >= m      ? T(j - m == i)
             : reads_row ? Conjugate(a[i * columns + j])
                         : a[j * columns + i];
      if (is_hermitian && i == j) item = RealPart(item);
      // The product lets a NaN spread to every value.
      if (j < m) scale = std::max(scale, Magnitude(item)) + 0 * RealPart(item);
    }
  }
  // A power of two keeps squares in range, and rounds nothing.
  scale = __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, scale) & uint64_t{0x7FF} << 52);
  for (Index i = 0; i < n; i++) {
    Divide(w + i * stride, T(scale), m);
    if (is_hermitian) shift += RealPart(Dot(w + i * stride, w + i * stride, m));
  }
  // Shifted until it is positive definite, a matrix's singular vectors are its eigenvectors.
  shift = std::ceil(2 * std::sqrt(shift));
  for (Index i = 0; i < n; i++) w[i * stride + i] = w[i * stride + i] + T(shift);
  Orthogonalize(w, n, m, norms, is_hermitian);
  for (Index i = 0; i < n; i++) values[i] = (norms[i] - shift) * scale;
  Gather(v, n, n, w + m, 1, stride);
  if (is_hermitian || width == 0) return;
  // Factoring the orthogonal columns normalises them, and completes the basis where they are zero.
  Gather(tall, m, n, w, 1, stride);
  Qr(tall, m, n, u, width, rest);
  for (Index i = 0; i < n; i++) {
    if (RealPart(tall[i * n + i]) < 0) Divide(u + i, T(-1), m, width);
  }
}

}  // namespace tfn::plain
