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

// Short sums round less. AVX-512's large tiles take longer to store, so theirs are longer.
constexpr Index kLongestSum = kLanes < 16 ? 128 : 256;

inline Index PieceOf(Index k) { return EvenBlock(k, kLongestSum, 4); }

alignas(64) inline constexpr float kZeros[128] = {};

void Pack(const float* b, Index stride_k, Index stride_n, Index k, Index n, float* packed);

// Taller tiles ignore a finish's scales.
constexpr Index kMostScaledRows = 2;

// An Epilogue with its buffers resolved. The default does nothing.
struct Finish {
  const float* bias = nullptr;
  const float* residual = nullptr;
  float low = -INFINITY;
  float high = INFINITY;
  Curve curve = Curve::kNone;
  const float* slopes = nullptr;
  // If b is balanced, what each column of the product is first multiplied by.
  const float* scales = nullptr;

  bool DoesNothing() const {
    return !bias && !residual && low == -INFINITY && high == INFINITY && curve == Curve::kNone;
  }

  // For the part of the output that begins at `column`, `offset` floats in.
  Finish At(Index column, Index offset) const {
    Finish moved = *this;
    if (bias) moved.bias += column;
    if (slopes) moved.slopes += column;
    if (scales) moved.scales += column;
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
  // For MultiplyBlock alone: how many more products follow, and how far apart their operands lie.
  Index repeats, a_repeat, b_repeat, y_repeat;
  // If set, k is summed in pieces this long, for accuracy.
  Index piece;
  // How far from b the next block of b lies, which is fetched meanwhile.
  Index b_lookahead;
  // Takes the blocks of columns from last to first.
  bool backwards;
  // Adds to y, and ignores the bias.
  bool accumulates;
  // If b is balanced: the distance between the rows of its table, and whether to take the shortcut.
  Index table_stride;
  bool takes_shortcut;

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

// Narrows a product to some of its rows, its columns or its depth.
void KeepRows(Product& p, Index first, Index count);
void KeepColumns(Product& p, Index first, Index count);
void KeepDepth(Product& p, Index first, Index count);

// Straight from the operands, which should fit in cache. b is packed or has contiguous rows.
void MultiplyBlock(const Product& p);

// y = a b for one column of b that runs along k, as a's rows do. It ignores the finish.
void Dots(const Product& p);

// Any product whose b is not balanced, on this thread.
void MultiplyPlainly(const Product& p);

// Each target has one shortcut, which saves multiplications: paired.cc's or strassen.cc's. It
// needs b balanced: every column scaled by a power of two to a root mean square near kBalancedSize.
constexpr bool kPairs = HWY_TARGET == HWY_AVX3;
constexpr float kBalancedSize = 1.0f / 64;
constexpr Index kShortcutStackFloats = (kPairs ? 64 : 144) * 1024;

// False for NaN, and where squares may have overflowed or underflowed.
inline bool IsModerate(float square) { return square > 0x1p-100f && square < 0x1p100f; }

// Whether one lane of `squares` is nearly all of a row's `total`. Such an element would drown the
// others where its weight is zero; and if alone, it selects a row of b, which should be exact.
TFN_INLINE bool IsDominated(VF squares, float total) {
  return !hn::AllFalse(df, hn::Gt(squares, hn::Set(df, total * (1 - 0x1p-10f))));
}

// The power of two to divide by, to balance numbers with this mean square.
inline float BalancingScale(float mean_square) {
  const uint32_t root = (std::bit_cast<uint32_t>(mean_square) + (128u << 23)) >> 24 << 23;
  return std::bit_cast<float>(root) / kBalancedSize;
}

bool HasShortcut();
// Fills the table's rows after the scales, for the vector of columns at `top`.
void SumColumnPairs(const float* top, Index step, Index k, float* table, Index table_stride);
// Takes up to ShortcutRows rows. False if the rows of a do not suit it, and then y holds junk.
bool MultiplyByShortcut(const Product& p);
Index ShortcutRows(const Product& p);

// Takes up to kMostSparseRows rows, and whole strips. False if a has too few zeros, as above.
constexpr Index kStripWidth = 8 * kLanes, kMostSparseRows = 128;
bool MultiplySparse(const Product& p);

// Looks at what BalanceMatrix left after the whole of b. The finish must be set already.
void UseBalance(Product& p);

// These take a b that may be balanced, and fall back on `plainly`.
using Multiplier = void (*)(const Product& p);
void MultiplyAndScale(const Product& p, Multiplier plainly);
void Multiply(const Product& p, Multiplier plainly = MultiplyPlainly);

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
