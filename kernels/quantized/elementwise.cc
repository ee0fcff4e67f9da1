// Elementwise work on levels, and the way to and from float32 on a fixed grid.
#include "runtime/simd.h"

#include "dense/window.h"
#include "quantized/widen-inl.h"

TFN_SIMD_BEGIN
namespace {

// Shares out `count` elements, and calls `body(begin, end)`. `cost` is for a vector of levels.
template <typename Body>
TFN_INLINE void ForElements(Context& context, Index count, float cost, const Body& body) {
  context.ParallelFor(CeilDiv(count, kLevelLanes), cost, [&](Index begin, Index end) HWY_ATTR {
    body(begin * kLevelLanes, std::min(end * kLevelLanes, count));
  });
}

template <typename T>
void DequantizeRun(const DequantizeCommand& c, Context& context, Index begin, Index end) {
  const T* x = context.Get<T>(c.x);
  float* y = context.Get<float>(c.y);
  const VF scale = hn::Set(df, c.scale), zero = hn::Set(df, c.zero);
  for (Index i = begin; i < end; i += 2 * kLanes) {
    VF first, second;
    Widen(x + i, first, second);
    StoreFloats(hn::Mul(hn::Sub(first, zero), scale), y + i, end - i);
    StoreFloats(hn::Mul(hn::Sub(second, zero), scale), y + i + kLanes, end - i - kLanes);
  }
}

// Sixteen look-ups in sixteen bytes each. It pays only with wide vectors.
TFN_INLINE VB LookUpVector(const uint8_t* table, VB levels) {
  VB found = hn::Zero(d8);
  TFN_UNROLL for (Index i = 0; i < 256; i += 16) {
    // The top bit is set, which gives 0, unless the level is among these sixteen.
    const VB index = hn::SaturatedAdd(hn::Xor(levels, hn::Set(d8, i)), hn::Set(d8, 0x70));
    found = hn::Or(found, hn::TableLookupBytesOr0(hn::LoadDup128(d8, table + i), index));
  }
  return found;
}

template <bool kMultiplies, bool kRepeatsB>
TFN_NOINLINE void CombineRow(const CombineLevelsCommand& c, const uint8_t* a, const uint8_t* b,
                             uint8_t* y, Index count) {
  const VF a_zero = hn::Set(df, c.a_zero), b_zero = hn::Set(df, c.b_zero);
  const VF of_a = hn::Set(df, c.of_a), of_b = hn::Set(df, c.of_b), high = hn::Set(df, c.high);
  const VF constant = hn::Set(df, c.constant), repeated = hn::Set(df, *b);
  const VF ab = hn::Mul(of_a, of_b);
  const VB low = hn::Set(d8, static_cast<uint8_t>(c.low));
  for (Index i = 0; i < count; i += kLevelLanes) {
    VI levels[kQuad];
    TFN_UNROLL for (Index j = 0; j < kQuad; ++j) {
      const VF left = LoadAsFloats(a + i + j * kLanes);
      const VF right = kRepeatsB ? repeated : LoadAsFloats(b + i + j * kLanes);
      const VF v = kMultiplies ? hn::MulAdd(hn::Sub(left, a_zero),
                                            hn::Mul(hn::Sub(right, b_zero), ab), constant)
                               : hn::MulAdd(left, of_a, hn::MulAdd(right, of_b, constant));
      levels[j] = Truncate(hn::Min(v, high));
    }
    StoreLevels(hn::Max(Narrow(levels), low), y + i, count - i);
  }
}

}  // namespace

TFN_KERNEL(Quantize) {
  const float* x = context.Get<float>(c.x);
  uint8_t* y = context.Get(c.y);
  ForElements(context, c.count, 16, [&](Index begin, Index end) HWY_ATTR {
    const VF scale = hn::Set(df, c.scale), zero = hn::Set(df, c.zero), high = hn::Set(df, 255);
    for (Index i = begin; i < end; i += kLevelLanes) {
      VI levels[kQuad];
      TFN_UNROLL for (Index j = 0; j < kQuad; ++j) {
        const VF v = hn::LoadU(df, x + std::min(i + j * kLanes, end));
        levels[j] = Truncate(hn::Min(hn::Add(hn::Round(hn::Div(v, scale)), zero), high));
      }
      StoreLevels(Narrow(levels), y + i, end - i);
    }
  });
}

TFN_KERNEL(Dequantize) {
  const auto widen = WithNarrowType(c.dtype, []<typename T>() { return &DequantizeRun<T>; });
  ForElements(context, c.count, 6, [&](Index begin, Index end) { widen(c, context, begin, end); });
}

TFN_KERNEL(LookUp) {
  const uint8_t *x = context.Get(c.x), *table = context.Get(c.table);
  uint8_t* y = context.Get(c.y);
  ForElements(context, c.count, table ? 16 : 2, [&](Index begin, Index end) HWY_ATTR {
    if (table && kLevelLanes <= 16) {
      HWY_UNROLL(4) for (Index i = begin; i < end; ++i) y[i] = table[x[i]];
      return;
    }
    for (Index i = begin; i < end; i += kLevelLanes) {
      const VB levels = hn::LoadU(d8, x + i);
      StoreLevels(table ? LookUpVector(table, levels) : hn::Xor(levels, hn::Set(d8, 0x80)), y + i,
                  end - i);
    }
  });
}

TFN_KERNEL(CombineLevels) {
  const auto combine = c.multiplies
                           ? (c.b_step ? CombineRow<true, false> : CombineRow<true, true>)
                           : (c.b_step ? CombineRow<false, false> : CombineRow<false, true>);
  ForElements(context, BatchCount(c.rows, 2) * c.length, 10, [&](Index begin, Index end) HWY_ATTR {
    while (begin < end) {
      const Index row = begin / c.length, column = begin % c.length;
      const Index count = std::min(c.length - column, end - begin);
      const uint8_t* b = context.Get(c.b) + BatchOffset(c.rows, 2, 1, row) + column * c.b_step;
      combine(c, context.Get(c.a) + begin, b, context.Get(c.y) + begin, count);
      begin += count;
    }
  });
}

TFN_SIMD_END
