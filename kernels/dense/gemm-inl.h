// The float32 matrix product that every dense kernel is built from.
#include <array>
#include <bit>
#include <cmath>
#include <utility>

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
// AVX-512 stores part of a vector as quickly as the whole.
constexpr bool kHasMasks = HWY_TARGET == HWY_AVX3;

// Multiply-adds per cycle, for cost estimates.
constexpr float kMacsPerCycle = 2 * kLanes;
// In cycles. For work that is cut into parts already, each of which is worth a thread.
constexpr float kCostOfOwnThread = 1e5f;

// A packed [k, n] matrix is a run of [k, kPanelWidth] panels. The last one is only as many vectors
// wide as it needs.
constexpr Index PackedSize(Index k, Index n) { return k * RoundUp(n, kLanes); }

constexpr Index PackedOffset(Index k, Index n, Index row, Index column) {
  const Index first = column / kPanelWidth * kPanelWidth;
  return first * k + row * std::min(kPanelWidth, RoundUp(n - first, kLanes)) + column - first;
}

// The size of the fewest equal blocks of at most `limit` that cover `count`.
inline Index EvenBlock(Index count, Index limit, Index multiple) {
  return RoundUp(CeilDiv(count, CeilDiv(count, limit)), multiple);
}

// A sum is taken in pieces, because short sums round less. AVX-512's large tiles take longer to
// store, so theirs are longer. The pieces depend on k alone: then no way of sharing out rows and
// columns, between threads or between kernels, changes a bit of the result.
constexpr Index kLongestSum = kLanes < 16 ? 128 : 256;

inline Index PieceOf(Index k) { return EvenBlock(k, kLongestSum, 4); }

alignas(64) inline constexpr float kZeros[128] = {};

void Pack(const float* b, Index stride_k, Index stride_n, Index k, Index n, float* packed);

// An Epilogue with its buffers resolved. The default does nothing.
struct Finish {
  const float* bias = nullptr;
  const float* scales = nullptr;
  const float* shifts = nullptr;
  const float* residual = nullptr;
  const float* offsets = nullptr;
  float low = -INFINITY;
  float high = INFINITY;
  Curve curve = Curve::kNone;
  const float* slopes = nullptr;

  bool Clamps() const { return low != -INFINITY || high != INFINITY; }
  bool DoesNothing() const {
    return !bias && !scales && !shifts && !residual && !Clamps() && curve == Curve::kNone;
  }

  // The steps before the residual, for the vector of columns that begins at `column`.
  TFN_INLINE VF Affine(VF sum, Index column) const {
    if (bias) sum = hn::Add(sum, hn::LoadU(df, bias + column));
    if (scales) sum = hn::Mul(sum, hn::LoadU(df, scales + column));
    if (shifts) sum = hn::Add(sum, hn::LoadU(df, shifts + column));
    return sum;
  }

  // Adds the residual at `offset`, and the offsets, which come only with a residual.
  TFN_INLINE VF WithResidual(VF sum, Index column, Index offset) const {
    if (!residual) return sum;
    sum = hn::Add(sum, hn::LoadU(df, residual + offset));
    return offsets ? hn::Add(sum, hn::LoadU(df, offsets + column)) : sum;
  }

  // For the part of the output that begins at `column`, `offset` floats in.
  Finish At(Index column, Index offset) const {
    Finish moved = *this;
    if (bias) moved.bias += column;
    if (slopes) moved.slopes += column;
    if (scales) moved.scales += column;
    if (shifts) moved.shifts += column;
    if (residual) moved.residual += offset;
    if (offsets) moved.offsets += column;
    return moved;
  }
};

// Skipping zeros gains nothing on AVX-512, whose tiles do so much for each load.
constexpr bool kSkipsZeros = HWY_TARGET != HWY_AVX3;

inline Finish Resolve(const Epilogue& e, const Context& context) {
  return {.bias = context.Get<float>(e.bias),
          .scales = context.Get<float>(e.scales),
          .shifts = context.Get<float>(e.shifts),
          .residual = context.Get<float>(e.residual),
          .offsets = context.Get<float>(e.offsets),
          .low = e.low,
          .high = e.high,
          .curve = e.curve,
          .slopes = context.Get<float>(e.slopes)};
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
  // For MultiplyBlock alone: how many more products follow, and how far apart their operands lie.
  Index repeats, a_repeat, b_repeat, y_repeat;
  // For MultiplyBlock alone: if set, k is summed in pieces this long.
  Index piece;
  // For MultiplyBlock alone: the sums so far of a piece that began in an earlier block.
  const float* carried;
  Index carried_stride;
  // How far from b the next block of b lies, which is fetched meanwhile.
  Index b_lookahead;
  // Takes the blocks of columns from last to first.
  bool backwards;
  // Adds y to the product, before the finish.
  bool accumulates;
  // Takes dot products, which sum in another order. It is chosen for a product as a whole.
  bool by_dots;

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
  p.a = a;
  p.a_stride_m = a_stride;
  p.a_stride_k = 1;
  p.b = b;
  p.packed_k = k;
  p.y = y;
  p.y_stride = y_stride;
  p.m = m;
  p.n = n;
  p.k = k;
  p.runs = 1;
  return p;
}

// Narrows a product to some of its rows, its columns or its depth.
void KeepRows(Product& p, Index first, Index count);
void KeepColumns(Product& p, Index first, Index count);
void KeepDepth(Product& p, Index first, Index count);

// Straight from the operands, which should fit in cache. b is packed or has contiguous rows.
void MultiplyBlock(const Product& p);

// y = a b for one column of b that runs along k, as a's rows do. It ignores the finish.
void Dots(const Product& p);

// Takes up to kMostSparseRows rows, and whole strips. False if a has too few zeros or b is not
// finite, and then y holds junk.
constexpr Index kStripWidth = 8 * kLanes, kMostSparseRows = 128;
// It looks for zeros this many elements at a time, so k must be a multiple.
constexpr Index kSparseStep = 4;
bool MultiplySparse(const Product& p);

// Any product, on this thread, a block at a time.
void MultiplyInBlocks(const Product& p);

bool MayBeSparse(const Product& p);

// Skips the zeros of a where that is quicker, and leaves the rest to `densely`.
using Multiplier = void (*)(const Product& p);
void Multiply(const Product& p, Multiplier densely);

// `count` products of the same sizes as `first`, on all threads. `select` turns a copy of `first`
// into the product with the given index. With a context, the replay may pause between steps.
using Selector = void (*)(const void* closure, Index index, Product& p);
void MultiplyAll(Context* context, const Product& first, Index count, Selector select,
                 const void* closure);

template <typename Select>
void MultiplyAll(Context* context, const Product& first, Index count, const Select& select) {
  MultiplyAll(
      context, first, count,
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
void SumParts(Context& context, const float* partials, Index parts, Index size, float* y);

TFN_SIMD_END

#endif
