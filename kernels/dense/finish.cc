// The parts of an epilogue that do not fit in a tile's registers.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"

TFN_SIMD_BEGIN
namespace {

// Replaces each vector of y with `map(vector, row, column)`.
template <typename Map>
TFN_INLINE void MapRows(float* y, Index stride, Index rows, Index columns, const Map& map) {
  for (Index row = 0; row < rows; ++row, y += stride) {
    for (Index column = 0; column < columns; column += kLanes) {
      StoreUpTo(map(hn::LoadU(df, y + column), row, column), y + column, columns - column);
    }
  }
}

}  // namespace

void ApplyCurve(const Finish& finish, float* y, Index stride, Index rows, Index columns) {
  if (finish.curve == Curve::kNone) return;
  if (finish.curve == Curve::kLeaky) {
    const float* slopes = finish.slopes;
    return MapRows(y, stride, rows, columns, [=](VF v, Index, Index column) HWY_ATTR {
      const VF scaled = hn::Mul(v, hn::LoadU(df, slopes + column));
      return hn::IfThenElse(hn::Gt(v, hn::Zero(df)), v, scaled);
    });
  }
  if (stride == columns) columns *= rows, rows = 1;
  for (; rows > 0; --rows, y += stride) MapCurve(finish.curve, y, y, columns);
}

void ApplyFinish(const Finish& whole, float* y, Index stride, Index rows, Index columns) {
  // A lone column is taken as a row, to fill the vectors.
  const bool lone = stride == 1 && columns == 1;
  Finish finish = whole;
  float repeated[4][kLanes];
  const float** vectors[] = {&finish.bias, &finish.scales, &finish.shifts, &finish.offsets};
  for (Index i = 0; lone && i < 4; ++i) {
    if (!*vectors[i]) continue;
    hn::StoreU(hn::Set(df, **vectors[i]), df, repeated[i]);
    *vectors[i] = repeated[i];
  }
  const VF low = hn::Set(df, finish.low), high = hn::Set(df, finish.high);
  MapRows(y, stride, lone ? 1 : rows, lone ? rows : columns,
          [=](VF v, Index row, Index column) HWY_ATTR {
            const Index place = lone ? 0 : column;
            v = finish.WithResidual(finish.Affine(v, place), place, row * stride + column);
            return Limit(v, low, high);
          });
  ApplyCurve(finish, y, stride, rows, columns);
}

TFN_SIMD_END
