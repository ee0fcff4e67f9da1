// Prepares packed weights for the shortcuts, which add their elements to other numbers before
// multiplying. That rounds no worse than the plain product only if all are of like size.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr float kLeastSize = 0x1p-120f;

struct Matrix {
  float* packed;
  float* scales;
  Index k, n;

  Index Step(Index column) const {
    return PackedOffset(k, n, 1, column) - PackedOffset(k, n, 0, column);
  }

  // Whether one of a vector of columns holds only whole numbers or short fractions, and not only
  // zeros. Products of counts, masks and signs are expected to be exact.
  bool HasRoundColumn(const float* top, Index step, VF total) const {
    auto round = hn::And(hn::Gt(total, hn::Zero(df)), hn::Lt(total, hn::Set(df, 0x1p24f * k)));
    for (Index i = 0; i < k && !hn::AllFalse(df, round); ++i) {
      const VF v = hn::Mul(hn::LoadU(df, top + i * step), hn::Set(df, 256));
      round = hn::And(round, hn::Eq(v, hn::Round(v)));
    }
    return !hn::AllFalse(df, round);
  }

  // Sets the scales of a vector of columns. False if one has many elements far below its others,
  // as a band or a triangle has; zeros, which may be there to ignore huge inputs; or any element
  // that is not finite. One zero may be chance, and the shortcuts look for one huge input.
  bool MeasureColumns(Index column) const {
    const float* top = packed + PackedOffset(k, n, 0, column);
    const Index step = Step(column);
    const auto size = [&](Index i) HWY_ATTR { return hn::Abs(hn::LoadU(df, top + i * step)); };
    // An odd last row is counted twice.
    const Index last = k - 1;
    VF total = hn::Zero(df), squares = total;
    for (Index i = 0; i < k; i += 2)
      total = hn::Add(total, hn::Add(size(i), size(std::min(i + 1, last))));
    // Weight decay leaves columns whose squares would underflow.
    const VF mean = hn::Max(hn::Div(total, hn::Set(df, k)), hn::Set(df, kLeastSize));
    const VF unit = hn::And(mean, hn::Set(df, INFINITY)), factor = hn::Div(hn::Set(df, 1), unit);
    const VF bar = hn::Mul(mean, hn::Set(df, 1.0f / 16));
    if (HasRoundColumn(top, step, hn::IfThenElseZero(hn::FirstN(df, n - column), total))) {
      return false;
    }
    auto small = hn::Zero(di), zero = small;
    for (Index i = 0; i < k; i += 2) {
      const VF u = size(i), v = size(std::min(i + 1, last));
      small = hn::Sub(small, hn::BitCast(di, hn::VecFromMask(df, hn::Lt(u, bar))));
      small = hn::Sub(small, hn::BitCast(di, hn::VecFromMask(df, hn::Lt(v, bar))));
      zero = hn::Sub(zero, hn::BitCast(di, hn::VecFromMask(df, hn::Eq(u, hn::Zero(df)))));
      zero = hn::Sub(zero, hn::BitCast(di, hn::VecFromMask(df, hn::Eq(v, hn::Zero(df)))));
      const VF x = hn::Mul(u, factor), y = hn::Mul(v, factor);
      squares = hn::Add(squares, hn::MulAdd(x, x, hn::Mul(y, y)));
    }
    HWY_ALIGN float totals[kLanes], units[kLanes], sums[kLanes];
    HWY_ALIGN int32_t smalls[kLanes], zeros[kLanes];
    hn::Store(total, df, totals), hn::Store(unit, df, units), hn::Store(squares, df, sums);
    hn::Store(small, di, smalls), hn::Store(zero, di, zeros);
    for (Index j = 0; j < kLanes; ++j) {
      scales[column + j] = 0;
      if (column + j >= n || totals[j] == 0) continue;
      const bool uneven = smalls[j] > k / 8 * 3 || zeros[j] > 1;
      if (!(totals[j] < 0x1p100f) || (units[j] > kLeastSize && uneven)) return false;
      scales[column + j] = units[j] * BalancingScale(std::max(sums[j] / k, 1.0f));
    }
    return true;
  }

  // A row of small weights may be there to meet a large input, which would drown the others.
  bool IsFullRow(Index row) const {
    const VF bar = hn::Set(df, kBalancedSize / 8);
    Index missing = n / 4;
    for (Index column = 0; column < n && missing > 0; column += kLanes) {
      const VF size = hn::Abs(hn::LoadU(df, packed + PackedOffset(k, n, row, column)));
      missing -= hn::CountTrue(df, hn::Gt(size, hn::Mul(bar, hn::LoadU(df, scales + column))));
    }
    return missing <= 0;
  }

  void ScaleColumns(Index column) const {
    float* top = packed + PackedOffset(k, n, 0, column);
    const Index step = Step(column);
    const VF scale = hn::LoadU(df, scales + column);
    const auto used = hn::Ne(scale, hn::Zero(df));
    const VF factor = hn::Div(hn::Set(df, 1), scale);
    for (Index i = 0; i < k; ++i) {
      const VF v = hn::Mul(hn::LoadU(df, top + i * step), factor);
      hn::StoreU(hn::IfThenElseZero(used, v), df, top + i * step);
    }
    if constexpr (kPairs) SumColumnPairs(top, step, k, scales + column, RoundUp(n, kLanes));
  }
};

}  // namespace

TFN_KERNEL(BalanceMatrix) {
  float* packed = context.Get<float>(c.packed);
  float* flag = packed + PackedSize(c.k, c.n);
  const Matrix matrix{packed, flag + kLanes, c.k, c.n};
  const Index vectors = CeilDiv(c.n, kLanes);
  std::atomic<bool> suits = HasShortcut();
  // Measures the columns, then checks the rows, then scales.
  for (int step = 0; step < 3 && suits; ++step) {
    const float cost = step == 1 ? vectors : 2 * c.k;
    ParallelFor(step == 1 ? c.k : vectors, cost, [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end && suits; ++i) {
        if (step == 2) {
          matrix.ScaleColumns(i * kLanes);
        } else if (!(step == 0 ? matrix.MeasureColumns(i * kLanes) : matrix.IsFullRow(i))) {
          suits = false;
        }
      }
    });
  }
  *flag = suits;
}

TFN_SIMD_END
