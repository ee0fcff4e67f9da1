// Softmax and layer normalisation: a few passes over each row while it is in the cache.
#include "runtime/simd.h"

#include "commands/elementwise.gen.h"
#include "elementwise/math-inl.h"

TFN_SIMD_BEGIN
namespace {

// The sum of `term(i, lanes)` over a row, in every lane. Runs keep long sums accurate.
template <typename Term>
TFN_INLINE VF SumOver(Index count, const Term& term) {
  constexpr Index kRun = 128 * kLanes;
  const Index paired = count & -(2 * kLanes);
  VF sum = hn::Zero(df);
  Index i = 0;
  while (i < paired) {
    VF run = hn::Zero(df);
    for (const Index end = i + std::min(kRun, paired - i); i < end; i += 2 * kLanes) {
      run = hn::Add(run, hn::Add(term(i, kLanes), term(i + kLanes, kLanes)));
    }
    sum = hn::Add(sum, run);
  }
  for (; i < count; i += kLanes) {
    sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(df, count - i), term(i, count - i)));
  }
  return hn::SumOfLanes(df, sum);
}

TFN_INLINE void Put(VF v, float* to, Index count) {
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(v, df, to);
  hn::StoreN(v, df, to, count);
}

template <typename Function>
TFN_INLINE void Fill(float* y, Index count, const Function& f) {
  Index i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    const VF first = f(i), second = f(i + kLanes);
    hn::StoreU(first, df, y + i);
    hn::StoreU(second, df, y + i + kLanes);
  }
  for (; i < count; i += kLanes) Put(f(i), y + i, count - i);
}

// It may miss a NaN, which spreads through the sum that follows anyway.
TFN_INLINE VF MaxOf(const float* x, Index count) {
  const VF first = hn::Set(df, x[0]);
  const auto pair = [&](Index i) HWY_ATTR {
    return hn::Max(hn::LoadU(df, x + i), hn::LoadU(df, x + i + kLanes));
  };
  VF max = first;
  Index i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    max = hn::Max(max, hn::Max(pair(i), pair(i + 2 * kLanes)));
  }
  for (; i < count; i += kLanes) {
    max = hn::Max(max, hn::IfThenElse(hn::FirstN(df, count - i), hn::LoadU(df, x + i), first));
  }
  return hn::MaxOfLanes(df, max);
}

// exp(x) for x <= 0 or NaN, in two instructions fewer than ExpNonPositive. It takes ln(2) in one
// part, which is about as exact as the subtraction that gave x.
TFN_INLINE VF ExpOfGap(VF x) {
  // Here the power's biased exponent is 0, and so is the power.
  x = AtLeast(x, TFN_CONSTANT(-88.0f));
  const VF rounder = TFN_CONSTANT(12583039.0f);
  const VF shifted = hn::MulAdd(x, TFN_CONSTANT(1.44269504f), rounder);
  const VF rest = hn::MulAdd(hn::Sub(shifted, rounder), TFN_CONSTANT(-0.693147181f), x);
  return hn::Mul(hn::BitCast(df, hn::ShiftLeft<23>(hn::BitCast(di, shifted))), ExpOfRest(rest));
}

// Writes exp(x - max), and returns its sum.
TFN_NOINLINE VF Exponentiate(const float* x, float* y, Index count, VF max) {
  return SumOver(count, [&](Index i, Index lanes) HWY_ATTR {
    const VF e = ExpOfGap(hn::Sub(hn::LoadU(df, x + i), max));
    Put(e, y + i, lanes);
    return e;
  });
}

// It cannot work in place.
TFN_NOINLINE void LogSoftmaxRow(const float* x, float* y, Index count) {
  const VF max = MaxOf(x, count);
  const VF log = hn::Set(df, std::log(double{hn::GetLane(Exponentiate(x, y, count, max))}));
  Fill(y, count,
       [&](Index i) HWY_ATTR { return hn::Sub(hn::Sub(hn::LoadU(df, x + i), max), log); });
}

TFN_NOINLINE void NormalizeRow(const float* x, float* y, Index count, const float* scale,
                               const float* offset, float epsilon) {
  const VF length = hn::Set(df, count);
  const VF mean = hn::Div(
      SumOver(count, [&](Index i, Index) HWY_ATTR { return hn::LoadU(df, x + i); }), length);
  const auto centered = [&](Index i) HWY_ATTR { return hn::Sub(hn::LoadU(df, x + i), mean); };
  const VF squares =
      SumOver(count, [&](Index i, Index) HWY_ATTR { return hn::Mul(centered(i), centered(i)); });
  const VF inverse = hn::Set(df, 1 / std::sqrt(hn::GetLane(squares) / count + epsilon));
  Fill(y, count, [&](Index i) HWY_ATTR {
    VF v = hn::Mul(centered(i), inverse);
    if (scale) v = hn::Mul(v, hn::LoadU(df, scale + i));
    return offset ? hn::Add(v, hn::LoadU(df, offset + i)) : v;
  });
}

}  // namespace

TFN_NOINLINE void SoftmaxRow(const float* x, float* y, Index count) {
  const VF inverse = hn::Div(TFN_CONSTANT(1), Exponentiate(x, y, count, MaxOf(x, count)));
  Fill(y, count, [&](Index i) HWY_ATTR { return hn::Mul(hn::LoadU(df, y + i), inverse); });
}

TFN_KERNEL(Softmax) {
  context.ParallelFor(c.rows, 40 + 3.0f * c.length, [&](Index begin, Index end) {
    for (Index at = begin * c.length; at < end * c.length; at += c.length) {
      (c.log ? LogSoftmaxRow : SoftmaxRow)(context.Get<float>(c.x) + at,
                                           context.Get<float>(c.y) + at, c.length);
    }
  });
}

TFN_KERNEL(LayerNorm) {
  context.ParallelFor(c.rows, 40 + 1.5f * c.length, [&](Index begin, Index end) {
    for (Index at = begin * c.length; at < end * c.length; at += c.length) {
      NormalizeRow(context.Get<float>(c.x) + at, context.Get<float>(c.y) + at, c.length,
                   context.Get<float>(c.scale), context.Get<float>(c.offset), c.epsilon);
    }
  });
}

TFN_SIMD_END
