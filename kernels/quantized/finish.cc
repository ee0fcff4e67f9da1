// Turns integer sums into levels, or into floats with a whole epilogue.
#include "runtime/simd.h"

#include "elementwise/math-inl.h"
#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

template <Index kVectors, bool kHasOffsets>
TFN_INLINE void LevelRows(const SumRow* sums, Index rows, const Results& r) {
  VF scale[kVectors], bias[kVectors];
  TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
    scale[j] = hn::LoadU(df, r.columns[j].scale);
    bias[j] = hn::LoadU(df, r.columns[j].bias);
  }
  const VF high = hn::Set(df, r.high);
  const VB low = hn::Set(d8, static_cast<uint8_t>(r.low));
  const Index width = r.width, stride = r.stride;
  uint8_t* y = static_cast<uint8_t*>(r.y);
  for (Index i = 0; i < rows; ++i, y += stride) {
    VI levels[kQuad];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      VF v = hn::MulAdd(hn::ConvertTo(df, hn::Load(d32, sums[i] + j * kLanes)), scale[j], bias[j]);
      if constexpr (kHasOffsets) {
        v = hn::MulAdd(hn::Set(df, r.row_sums[i]), hn::LoadU(df, r.columns[j].offset), v);
      }
      levels[j] = Truncate(hn::Min(v, high));
    }
    TFN_UNROLL for (Index j = kVectors; j < kQuad; ++j) levels[j] = levels[j % kVectors];
    StoreLevels(hn::Max(Narrow(levels), low), y, width);
  }
}

template <Index kVectors>
void ToLevels(SumRow* sums, Index rows, const Results& r) {
  if (r.row_sums) return LevelRows<kVectors, true>(sums, rows, r);
  LevelRows<kVectors, false>(sums, rows, r);
}

template <Index kVectors>
void ToFloats(SumRow* sums, Index rows, const Results& given) {
  const Results r = given;
  const VF low = hn::Set(df, r.low), high = hn::Set(df, r.high);
  // A curve is applied to the whole block at once, in the sums' place.
  const bool is_staged = r.curve != Curve::kNone && r.curve != Curve::kLeaky;
  float* const staged = reinterpret_cast<float*>(sums);
  float* const y = static_cast<float*>(r.y);
  const auto store = [&](const VF(&v)[kVectors], float* to) HWY_ATTR {
    TFN_UNROLL for (Index j = 0; j < kVectors - 1; ++j) hn::StoreU(v[j], df, to + j * kLanes);
    constexpr Index kLast = (kVectors - 1) * kLanes;
    StoreFloats(v[kVectors - 1], to + kLast, r.width - kLast);
  };
  for (Index i = 0; i < rows; ++i) {
    VF v[kVectors];
    const auto each = [&](const auto& step) HWY_ATTR {
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) v[j] = step(j, r.columns[j]);
    };
    each([&](Index j, const Columns&)
             HWY_ATTR { return hn::BitCast(df, hn::Load(d32, sums[i] + j * kLanes)); });
    if (!r.has_float_sums) {
      each([&](Index j, const Columns&)
               HWY_ATTR { return hn::ConvertTo(df, hn::BitCast(d32, v[j])); });
    }
    if (r.ranges) {
      const VF zero = hn::Set(df, r.ranges[i].zero), scale = hn::Set(df, r.ranges[i].scale);
      each([&](Index j, const Columns& c) HWY_ATTR {
        return hn::Mul(hn::NegMulAdd(zero, hn::LoadU(df, c.total), v[j]), scale);
      });
    }
    each([&](Index j, const Columns& c)
             HWY_ATTR { return hn::MulAdd(v[j], hn::LoadU(df, c.scale), hn::LoadU(df, c.bias)); });
    if (r.row_sums) {
      const VF sum = hn::Set(df, r.row_sums[i]);
      each([&](Index j, const Columns& c)
               HWY_ATTR { return hn::MulAdd(sum, hn::LoadU(df, c.offset), v[j]); });
    }
    if (r.residual) {
      const float* residual = r.residual + i * r.stride;
      each([&](Index j, const Columns&)
               HWY_ATTR { return hn::Add(v[j], hn::LoadU(df, residual + j * kLanes)); });
    }
    each([&](Index j, const Columns&) HWY_ATTR { return Limit(v[j], low, high); });
    if (r.slopes) {
      each([&](Index j, const Columns&) HWY_ATTR {
        const VF scaled = hn::Mul(v[j], hn::LoadU(df, r.slopes + j * kLanes));
        return hn::IfThenElse(hn::Gt(v[j], hn::Zero(df)), v[j], scaled);
      });
    }
    store(v, is_staged ? staged + i * kVectors * kLanes : y + i * r.stride);
  }
  if (!is_staged) return;
  MapCurve(r.curve, staged, staged, rows * kVectors * kLanes);
  for (Index i = 0; i < rows; ++i) {
    VF v[kVectors];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      v[j] = hn::Load(df, staged + (i * kVectors + j) * kLanes);
    }
    store(v, y + i * r.stride);
  }
}

}  // namespace

Finisher FinisherFor(bool gives_levels, Index vectors) {
  static constexpr Finisher kFinishers[][kQuad] = {
      {ToFloats<1>, ToFloats<2>, ToFloats<3>, ToFloats<4>},
      {ToLevels<1>, ToLevels<2>, ToLevels<3>, ToLevels<4>}};
  return kFinishers[gives_levels][vectors - 1];
}

TFN_SIMD_END
