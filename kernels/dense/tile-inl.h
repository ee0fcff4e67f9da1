// What happens to a tile of sums while it is still in registers.
#include "dense/gemm-inl.h"

#if defined(TFN_DENSE_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_DENSE_TILE_INL_H_
#undef TFN_DENSE_TILE_INL_H_
#else
#define TFN_DENSE_TILE_INL_H_
#endif

TFN_SIMD_BEGIN

template <Index kRows, Index kVectors>
TFN_INLINE void AddRows(const float* from, Index stride, VF (&sums)[kRows][kVectors]) {
  TFN_UNROLL for (Index i = 0; i < kRows; ++i, from += stride) {
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      sums[i][j] = hn::Add(sums[i][j], hn::LoadU(df, from + j * kLanes));
    }
  }
}

template <Index kRows, Index kVectors>
TFN_INLINE void AddToColumns(const float* from, VF (&sums)[kRows][kVectors]) {
  TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
    const VF addend = hn::LoadU(df, from + j * kLanes);
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) sums[i][j] = hn::Add(sums[i][j], addend);
  }
}

// All of a finish but its curve, for a tile that begins at `column`, `offset` floats into y.
template <Index kRows, Index kVectors>
TFN_INLINE void FinishTile(const Finish& finish, Index column, Index offset, Index y_stride,
                           VF (&sums)[kRows][kVectors]) {
  // A sum that underflows to -0 keeps that sign only if its zero terms are skipped. Adding +0,
  // where nothing else is added, gives the same bits either way.
  if (finish.bias || (kSkipsZeros && !finish.shifts)) {
    AddToColumns(finish.bias ? finish.bias + column : kZeros, sums);
  }
  if (finish.scales) {
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      const VF scale = hn::LoadU(df, finish.scales + column + j * kLanes);
      TFN_UNROLL for (Index i = 0; i < kRows; ++i) sums[i][j] = hn::Mul(sums[i][j], scale);
    }
  }
  if (finish.shifts) AddToColumns(finish.shifts + column, sums);
  if (finish.residual) AddRows(finish.residual + offset, y_stride, sums);
  if (finish.offsets) AddToColumns(finish.offsets + column, sums);
  if (!finish.Clamps()) return;
  const VF low = hn::Set(df, finish.low), high = hn::Set(df, finish.high);
  TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) sums[i][j] = Limit(sums[i][j], low, high);
  }
}

TFN_SIMD_END

#endif
