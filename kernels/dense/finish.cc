// The parts of an epilogue that do not fit in a tile's registers.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "hwy/contrib/math/math-inl.h"

TFN_SIMD_BEGIN
namespace {

TFN_INLINE VF Sigmoid(VF v) {
  const VF one = hn::Set(df, 1);
  return hn::Div(one, hn::Add(one, hn::Exp(df, hn::Min(hn::Set(df, 88), hn::Neg(v)))));
}

// Replaces each vector of y with `map(vector, row, column)`.
template <typename Map>
TFN_INLINE void MapRows(float* y, Index stride, Index rows, Index columns, const Map& map) {
  for (Index row = 0; row < rows; ++row, y += stride) {
    for (Index column = 0; column < columns; column += kLanes) {
      StoreUpTo(map(hn::LoadU(df, y + column), row, column), y + column, columns - column);
    }
  }
}

template <typename Function>
TFN_INLINE void MapValues(float* y, Index stride, Index rows, Index columns, const Function& f) {
  if (stride == columns) columns *= rows, rows = 1;
  MapRows(y, stride, rows, columns, [&](VF v, Index, Index) HWY_ATTR { return f(v); });
}

}  // namespace

void ApplyCurve(const Finish& finish, float* y, Index stride, Index rows, Index columns) {
  switch (finish.curve) {
    case Curve::kLeaky:
      return MapRows(y, stride, rows, columns, [&](VF v, Index, Index column) HWY_ATTR {
        const VF scaled = hn::Mul(v, hn::LoadU(df, finish.slopes + column));
        return hn::IfThenElse(hn::Gt(v, hn::Zero(df)), v, scaled);
      });
    case Curve::kSwish:
      return MapValues(y, stride, rows, columns,
                       [](VF v) HWY_ATTR { return hn::Mul(v, Sigmoid(v)); });
    default:
      return;
  }
}

void ApplyFinish(const Finish& finish, float* y, Index stride, Index rows, Index columns) {
  const VF low = hn::Set(df, finish.low), high = hn::Set(df, finish.high);
  MapRows(y, stride, rows, columns, [&](VF v, Index row, Index column) HWY_ATTR {
    if (finish.bias) v = hn::Add(v, hn::LoadU(df, finish.bias + column));
    if (finish.residual) v = hn::Add(v, hn::LoadU(df, finish.residual + row * stride + column));
    return Clamp(v, low, high);
  });
  ApplyCurve(finish, y, stride, rows, columns);
}

TFN_SIMD_END
