// Quantises activations as they come, each row on a grid of its own.
#include "runtime/simd.h"

#include <cfloat>

#include "dense/window.h"
#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr hn::RebindToUnsigned<DF> du;

// As integers, the bits of floats sort by magnitude within each sign, with infinity and then NaN
// last. So two maxima find both ends of a row, and miss no NaN.
struct Extremes {
  int32_t positive = 0;
  uint32_t negative = 0x80000000;
};

TFN_INLINE Extremes ExtremesOf(const float* x, Index count) {
  VI positive = hn::Zero(d32);
  auto negative = hn::Set(du, Extremes().negative);
  const auto take = [&](VF a, VF b) HWY_ATTR {
    positive = hn::Max(positive, hn::Max(hn::BitCast(d32, a), hn::BitCast(d32, b)));
    negative = hn::Max(negative, hn::Max(hn::BitCast(du, a), hn::BitCast(du, b)));
  };
  Index i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    take(hn::LoadU(df, x + i), hn::LoadU(df, x + i + kLanes));
  }
  for (; i < count; i += kLanes) {
    const VF v = hn::IfThenElseZero(hn::FirstN(df, count - i), hn::LoadU(df, x + i));
    take(v, v);
  }
  return {hn::ReduceMax(d32, positive), hn::ReduceMax(du, negative)};
}

TFN_INLINE RowRange RangeOf(Extremes extremes) {
  const float high = __builtin_bit_cast(float, extremes.positive);
  const float low = __builtin_bit_cast(float, extremes.negative);
  const float step = high * (1.0f / 255) - low * (1.0f / 255);
  if (!(step <= FLT_MAX)) return {NAN, 0};
  const float scale = std::max(step, FLT_MIN);
  return {scale, static_cast<float>(std::min(static_cast<int>(0.5f - low / scale), 255))};
}

TFN_INLINE void QuantizeRun(const float* x, uint8_t* y, Index count, RowRange range) {
  const VF inverse = hn::Set(df, 1 / range.scale), shift = hn::Set(df, range.zero + 0.5f);
  for (Index i = 0; i < count; i += kLevelLanes) {
    VI levels[kQuad];
    TFN_UNROLL for (Index j = 0; j < kQuad; ++j) {
      const VF v = hn::LoadU(df, x + std::min(i + j * kLanes, count));
      levels[j] = Truncate(hn::MulAdd(v, inverse, shift));
    }
    StoreLevels(Narrow(levels), y + i, count - i);
  }
}

// All threads work on each such row.
constexpr Index kLongRow = 1 << 15, kPiecesOfLongRow = 32;

void QuantizeLongRow(const float* x, uint8_t* y, Index length, RowRange& range) {
  const float cost = static_cast<float>(length) / (kPiecesOfLongRow * kLanes) * 2;
  const auto start = [&](Index piece) { return Part(length, kPiecesOfLongRow, piece).begin; };
  Extremes pieces[kPiecesOfLongRow], all;
  ParallelFor(kPiecesOfLongRow, cost, [&](Index begin, Index end) HWY_ATTR {
    pieces[begin] = ExtremesOf(x + start(begin), start(end) - start(begin));
  });
  for (const Extremes& piece : pieces) {
    all = {std::max(all.positive, piece.positive), std::max(all.negative, piece.negative)};
  }
  range = RangeOf(all);
  ParallelFor(kPiecesOfLongRow, cost, [&](Index begin, Index end) HWY_ATTR {
    QuantizeRun(x + start(begin), y + start(begin), start(end) - start(begin), range);
  });
}

}  // namespace

TFN_KERNEL(QuantizeRows) {
  const float* x = context.Get<float>(c.x);
  uint8_t* y = context.Get(c.y);
  RowRange* ranges = context.Get<RowRange>(c.ranges);
  const Index length = c.length;
  const float cost = 30 + 3.0f * length / kLanes;
  if (length >= kLongRow) {
    return context.InSteps(c.count, cost, [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end; ++i) {
        QuantizeLongRow(x + i * length, y + i * length, length, ranges[i]);
      }
    });
  }
  // A row's grid takes long to come, so several are on their way at once.
  const Index group = std::clamp<Index>(4096 / length, 1, 16);
  context.ParallelFor(c.count, cost, [&](Index begin, Index end) HWY_ATTR {
    for (; begin < end; begin += group) {
      const Index last = std::min(begin + group, end);
      for (Index i = begin; i < last; ++i) ranges[i] = RangeOf(ExtremesOf(x + i * length, length));
      for (Index i = begin; i < last; ++i) {
        QuantizeRun(x + i * length, y + i * length, length, ranges[i]);
      }
    }
  });
}

TFN_SIMD_END
