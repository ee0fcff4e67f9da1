// The shortcut for narrow vectors: one level of Strassen's method, seven products of halves in
// place of eight. The halves are the even and odd rows, the even and odd panels, and the two ends
// of a stretch of the depth, so that sharing out the work does not change them.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"

#if HWY_TARGET != HWY_AVX3
TFN_SIMD_BEGIN
namespace {

// Limits on the halves that are in cache at once.
constexpr Index kMostRows = 66, kMostDepth = 256, kMostWidth = 64;
constexpr Index kLeftRow = kMostDepth + 2 * kLanes, kLeftFloats = kMostRows * kLeftRow;
constexpr Index kRightFloats = 4096 + 3 * 16, kProductFloats = kMostRows * kMostWidth;
static_assert(5 * (kLeftFloats + kRightFloats) + 7 * kProductFloats <= kShortcutStackFloats);

// The quarters are numbered by rows. Each sum is in its own block of `floats`.
template <bool kLeft>
TFN_INLINE void StoreSums(VF q11, VF q12, VF q21, VF q22, float* to, Index floats) {
  hn::Store(hn::Add(q11, q22), df, to);
  hn::Store(kLeft ? hn::Add(q21, q22) : hn::Sub(q12, q22), df, to + floats);
  hn::Store(kLeft ? hn::Add(q11, q12) : hn::Sub(q21, q11), df, to + 2 * floats);
  hn::Store(kLeft ? hn::Sub(q21, q11) : hn::Add(q11, q12), df, to + 3 * floats);
  hn::Store(kLeft ? hn::Sub(q12, q22) : hn::Add(q21, q22), df, to + 4 * floats);
}

// A row takes on the rounding errors of its partner, so this is false unless they are of like
// size, and neither is dominated by one element.
TFN_NOINLINE bool SumLeft(const float* a, Index stride, Index rows, Index depth, float* to) {
  for (; rows > 0; --rows, a += 2 * stride, to += kLeftRow) {
    VF even = hn::Zero(df), odd = even, even_peak = even, odd_peak = even;
    for (Index i = 0; i < depth; i += kLanes) {
      const VF a11 = hn::LoadU(df, a + i), a12 = hn::LoadU(df, a + depth + i);
      const VF a21 = hn::LoadU(df, a + stride + i), a22 = hn::LoadU(df, a + stride + depth + i);
      StoreSums<true>(a11, a12, a21, a22, to + i, kLeftFloats);
      const VF upper = hn::MulAdd(a11, a11, hn::Mul(a12, a12));
      const VF lower = hn::MulAdd(a21, a21, hn::Mul(a22, a22));
      even = hn::Add(even, upper), even_peak = hn::Max(even_peak, upper);
      odd = hn::Add(odd, lower), odd_peak = hn::Max(odd_peak, lower);
    }
    const float upper = hn::ReduceSum(df, even), lower = hn::ReduceSum(df, odd);
    const bool alike = IsModerate(upper) && upper < 32 * lower && lower < 32 * upper;
    if (!alike || IsDominated(even_peak, upper) || IsDominated(odd_peak, lower)) return false;
  }
  return true;
}

// Brings b into cache. Memory serves many loads at once far faster than SumRight's few.
void Touch(const Product& p) {
  constexpr Index kLineFloats = 16;
  for (Index column = 0; column < p.n; column += kPanelWidth) {
    const volatile float* from = p.b + column * p.packed_k + p.packed_row * kPanelWidth;
    for (Index i = 0; i < p.k * kPanelWidth; i += kLineFloats) static_cast<void>(from[i]);
  }
}

// `b` is a row of an even panel, and the next panel is `panel` floats on.
TFN_NOINLINE void SumRight(const float* b, Index panel, Index depth, Index width, float* to) {
  const Index half = depth * kPanelWidth;
  for (; width > 0; width -= kPanelWidth, b += 2 * panel, to += half) {
    for (Index i = 0; i < half; i += kLanes) {
      StoreSums<false>(hn::LoadU(df, b + i), hn::LoadU(df, b + panel + i),
                       hn::LoadU(df, b + half + i), hn::LoadU(df, b + panel + half + i), to + i,
                       kRightFloats);
    }
  }
}

// Writes or adds to y, and finishes it but for the curve.
TFN_NOINLINE void Combine(const Product& p, const float* products) {
  const VF low = hn::Set(df, p.finish.low), high = hn::Set(df, p.finish.high);
  const float *scales = p.finish.scales, *bias = p.finish.bias, *residual = p.finish.residual;
  const bool accumulates = p.accumulates;
  const Index y_row = p.y_stride, width = p.n / 2, end = p.m * y_row;
  const Index start_row = accumulates ? y_row : 0;
  float* y = p.y;
  if (!bias) bias = kZeros;
  for (Index row = 0; row < end; row += 2 * y_row, products += kMostWidth) {
    for (Index half = 0; half < width; half += kLanes) {
      const auto m = [&](Index i) HWY_ATTR {
        return hn::Load(df, products + half + (i - 1) * kProductFloats);
      };
      const auto store = [&](VF upper, VF lower, Index column) HWY_ATTR {
        const Index at = row + column;
        const VF scale = hn::LoadU(df, scales + column);
        const float* start = accumulates ? y + at : bias + column;
        upper = hn::MulAdd(upper, scale, hn::LoadU(df, start));
        lower = hn::MulAdd(lower, scale, hn::LoadU(df, start + start_row));
        if (residual) {
          upper = hn::Add(upper, hn::LoadU(df, residual + at));
          lower = hn::Add(lower, hn::LoadU(df, residual + at + y_row));
        }
        hn::StoreU(Limit(upper, low, high), df, y + at);
        hn::StoreU(Limit(lower, low, high), df, y + at + y_row);
      };
      const VF m1 = m(1), m2 = m(2), m3 = m(3), m4 = m(4), m5 = m(5);
      const Index column = half + (half & -kPanelWidth);
      store(hn::Add(hn::Add(m1, m(7)), hn::Sub(m4, m5)), hn::Add(m2, m4), column);
      store(hn::Add(m3, m5), hn::Add(hn::Add(m1, m(6)), hn::Sub(m3, m2)), column + kPanelWidth);
    }
  }
}

}  // namespace

bool HasShortcut() { return true; }

Index ShortcutRows(const Product&) { return 2 * kMostRows; }

// The compiler leaves the depth a multiple of two vectors, and the width one of two panels.
bool MultiplyByShortcut(const Product& whole) {
  HWY_ALIGN float left[5 * kLeftFloats], right[5 * kRightFloats], products[7 * kProductFloats];
  const Index rows = whole.m / 2, stretch = EvenBlock(whole.k, 2 * kMostDepth, 2 * kLanes);
  const Index panel = whole.k * kPanelWidth;
  const Index columns = 2 * std::min(kRightFloats / (stretch / 2) & -kPanelWidth, kMostWidth);
  for (Index first = 0; first < whole.k; first += stretch) {
    Product part = whole;
    KeepRows(part, 0, 2 * rows);
    KeepDepth(part, first, stretch);
    const Index depth = part.k / 2, stride = whole.a_stride_m;
    if (!SumLeft(part.a, stride, rows, depth, left)) return false;
    for (Index column = 0; column < whole.n; column += columns) {
      Product block = part;
      KeepColumns(block, column, columns);
      const float* b11 = block.b + first * kPanelWidth;
      Touch(block);
      SumRight(b11, panel, depth, block.n / 2, right);
      // The sums that each product takes on either side. -1 and -2 are the quarters 11 and 22.
      static constexpr int8_t kSums[7][2] = {{0, 0},  {1, -1}, {-1, 1}, {-2, 2},
                                             {2, -2}, {3, 3},  {4, 4}};
      for (Index i = 0; i < 7; ++i) {
        const auto [l, r] = kSums[i];
        const float* a = l < 0 ? part.a + (l == -2) * (stride + depth) : left + l * kLeftFloats;
        const float* b =
            r < 0 ? b11 + (r == -2) * (panel + depth * kPanelWidth) : right + r * kRightFloats;
        Product p =
            PackedProduct(a, l < 0 ? 2 * stride : kLeftRow, b, products + i * kProductFloats,
                          kMostWidth, rows, block.n / 2, depth);
        if (r < 0) p.packed_k = 2 * whole.k;
        p.piece = PieceOf(depth);
        MultiplyBlock(p);
      }
      Combine(block, products);
    }
  }
  ApplyCurve(whole.finish, whole.y, whole.y_stride, 2 * rows, whole.n);
  Product rest = whole;
  KeepRows(rest, 2 * rows, 1);
  rest.piece = PieceOf(rest.k);
  MultiplyAndScale(rest, MultiplyBlock);
  return true;
}

TFN_SIMD_END
#endif
