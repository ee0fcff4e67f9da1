// The float32 matrix product that every dense kernel is built from.
#include <cmath>

#include "commands/dense.gen.h"
#include "elementwise/math-inl.h"

// Hands a command to its AVX2 kernel if its rows would not fill an AVX-512 vector. Packed operands
// rule that out, because their layout depends on the width.
#undef TFN_NARROW_IF
#if HWY_TARGET == HWY_AVX3 && (HWY_TARGETS & HWY_AVX2)
#define TFN_NARROW_IF(Name, condition) \
  if (condition) return N_AVX2::Run##Name(c, context)
#else
#define TFN_NARROW_IF(Name, condition)
#endif

#if defined(TFN_DENSE_GEMM_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_DENSE_GEMM_INL_H_
#undef TFN_DENSE_GEMM_INL_H_
#else
#define TFN_DENSE_GEMM_INL_H_
#endif

TFN_SIMD_BEGIN

// A tile's accumulators, one row of b and one element of a fill the registers. Without a fused
// multiply-add the product needs a register too, and V8 keeps some for itself.
#if HWY_NATIVE_FMA || defined(__wasm_relaxed_simd__)
constexpr Index kTileRows = 6;
#else
constexpr Index kTileRows = 4;
#endif
constexpr Index kPanelVectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
constexpr Index kPanelWidth = kPanelVectors * kLanes;

constexpr bool kCanPrefetch = !HWY_ARCH_WASM;

// Multiply-adds per cycle, for cost estimates.
constexpr float kMacsPerCycle = 2 * kLanes;

// A packed [k, n] matrix is a run of [k, kPanelWidth] panels. The last one is only as many vectors
// wide as it needs.
constexpr Index PackedSize(Index k, Index n) { return k * RoundUp(n, kLanes); }

constexpr Index PackedOffset(Index k, Index n, Index row, Index column) {
  const Index first = column / kPanelWidth * kPanelWidth;
  return first * k + row * std::min(kPanelWidth, RoundUp(n - first, kLanes)) + column - first;
}

void Pack(const float* b, Index stride_k, Index stride_n, Index k, Index n, float* packed);

// An Epilogue with its buffers resolved. The default does nothing.
struct Finish {
  const float* bias = nullptr;
  const float* residual = nullptr;
  float low = -INFINITY;
  float high = INFINITY;
  Curve curve = Curve::kNone;
  const float* slopes = nullptr;

  bool DoesNothing() const {
    return !bias && !residual && low == -INFINITY && high == INFINITY && curve == Curve::kNone;
  }

  // For the part of the output that begins at `column`, `offset` floats in.
  Finish At(Index column, Index offset) const {
    Finish moved = *this;
    if (bias) moved.bias += column;
    if (slopes) moved.slopes += column;
    if (residual) moved.residual += offset;
    return moved;
  }
};

inline Finish Resolve(const Epilogue& e, const Context& context) {
  return {context.Get<float>(e.bias),  context.Get<float>(e.residual), e.low, e.high, e.curve,
          context.Get<float>(e.slopes)};
}

TFN_INLINE void StoreUpTo(VF v, float* to, Index count) {
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(v, df, to);
  hn::StoreN(v, df, to, count);
}

// In place, on values that are still in cache. ApplyFinish is the whole epilogue.
void ApplyCurve(const Finish& finish, float* y, Index stride, Index rows, Index columns);
void ApplyFinish(const Finish& finish, float* y, Index stride, Index rows, Index columns);

// Writes exactly `columns` floats of each row.
void CopyRows(const float* from, Index from_stride, float* to, Index to_stride, Index rows,
              Index columns);

// y[m, n] = finish(a[m, k] b[k, n])
struct Product {
  const float* a;
  Index a_stride_m, a_stride_k;
  const float* b;
  // Both are 0 if b is packed. Then `b` is row 0 of a panel with `packed_k` rows, and the product
  // begins at `packed_row`.
  Index b_stride_k, b_stride_n;
  Index packed_k, packed_row;
  float* y;
  Index y_stride;
  Index m, n, k;
  Finish finish;
  // For MultiplyBlock and Dots alone: a row of a is this many runs of k, `run_stride` apart.
  Index runs, run_stride;
  // If set, k is summed in pieces this long, for accuracy.
  Index piece;
  // How far from b the next block of b lies, which is fetched meanwhile.
  Index b_lookahead;
  // Takes the blocks of columns from last to first.
  bool backwards;
  // Adds to y, and ignores the bias.
  bool accumulates;

  // If set, `a` is an image, standing for the matrix that has a row for each position of this
  // window, and a column for each tap and each of `patch_channels`, less the first few of both.
  const Window* window;
  Index patch_channels, first_pixel, first_tap;
  bool patches_transposed;
};

// A product by a whole packed matrix, of rows that lie `a_stride` and `y_stride` apart.
inline Product PackedProduct(const float* a, Index a_stride, const float* b, float* y,
                             Index y_stride, Index m, Index n, Index k) {
  Product p{};
  p.a = a, p.a_stride_m = a_stride, p.a_stride_k = 1;
  p.b = b, p.packed_k = k;
  p.y = y, p.y_stride = y_stride;
  p.m = m, p.n = n, p.k = k, p.runs = 1;
  return p;
}

// Straight from the operands, which should fit in cache. b is packed or has contiguous rows.
void MultiplyBlock(const Product& p);

// y = a b for one column of b that runs along k, as a's rows do. It ignores the finish.
void Dots(const Product& p);

// Any product, on this thread.
void Multiply(const Product& p);

// `count` products of the same sizes as `first`, on all threads. `select` turns a copy of `first`
// into the product with the given index.
using Selector = void (*)(const void* closure, Index index, Product& p);
void MultiplyAll(const Product& first, Index count, Selector select, const void* closure);

template <typename Select>
void MultiplyAll(const Product& first, Index count, const Select& select) {
  MultiplyAll(
      first, count,
      [](const void* closure, Index index, Product& p)
          HWY_ATTR { (*static_cast<const Select*>(closure))(index, p); },
      &select);
}

// Writes `count` columns of `pixels` rows of the patch matrix, and up to a vector
// of junk after each.
void GatherPatches(const Product& p, Index pixels, Index count, float* to, Index to_stride);

// Copies `count` floats from each of `pixels` places in a row of `limit` floats, with the same
// junk. What lies outside the row is zero.
void GatherRuns(const float* row, Index limit, Index at, Index step, Index count, Index pixels,
                float* to, Index to_stride);

// y = the sum of `parts` arrays of `size` floats.
void SumParts(const float* partials, Index parts, Index size, float* y);

TFN_SIMD_END

#endif
