// The register tiles of the matrix product.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"

TFN_SIMD_BEGIN
namespace {

// Products of one or two rows span several panels, to have enough independent sums.
constexpr Index kWideVectors = 8;

alignas(64) constexpr float kZeros[kWideVectors * kLanes] = {};

// Computes rows [row, row_end) and columns [first_column, column_end), both in whole tiles, except
// that the last vector may be partial.
template <Index kRows, Index kVectors>
TFN_NOINLINE void Tiles(const Product& p, Index row, Index row_end, Index first_column,
                        Index column_end) {
  constexpr Index kWidth = kVectors * kLanes;
  const bool packed = p.b_stride_n == 0;
  const Index b_step = packed ? std::min(kWidth, kPanelWidth) : p.b_stride_k;
  const Index b_column = packed ? p.packed_k : 1;
  const Index b_panel = b_column * kPanelWidth;
  const Index a_step = p.a_stride_k, a_row = p.a_stride_m, y_row = p.y_stride;
  HWY_ALIGN float spare[kRows * kWidth];

  for (; row < row_end; row += kRows) {
    for (Index column = first_column; column < column_end; column += kWidth) {
      const Index offset = row * y_row + column;
      VF sums[kRows][kVectors];
      const float* start = p.finish.bias ? p.finish.bias + column : kZeros;
      if (p.accumulates) start = p.y + offset;
      const Index start_row = p.accumulates ? y_row : 0;
      TFN_UNROLL for (Index i = 0; i < kRows; ++i, start += start_row) {
        TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
          sums[i][j] = hn::LoadU(df, start + j * kLanes);
        }
      }

      const float* a = p.a + row * a_row;
      const float* b = p.b + column * b_column + p.packed_row * b_step;
      for (Index left = p.k; left != 0; --left, a += a_step, b += b_step) {
        VF right[kVectors];
        TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
          right[j] = hn::LoadU(df, b + j / kPanelVectors * b_panel + j % kPanelVectors * kLanes);
        }
        TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
          const VF factor = hn::Set(df, a[i * a_row]);
          TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
            sums[i][j] = hn::MulAdd(factor, right[j], sums[i][j]);
          }
        }
      }

      if (const float* residual = p.finish.residual) {
        residual += offset;
        TFN_UNROLL for (Index i = 0; i < kRows; ++i, residual += y_row) {
          TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
            sums[i][j] = hn::Add(sums[i][j], hn::LoadU(df, residual + j * kLanes));
          }
        }
      }
      const bool whole = column + kWidth <= column_end;
      float* to = whole ? p.y + offset : spare;
      const Index to_row = whole ? y_row : kWidth;
      const VF low = hn::Set(df, p.finish.low), high = hn::Set(df, p.finish.high);
      TFN_UNROLL for (Index i = 0; i < kRows; ++i, to += to_row) {
        TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
          hn::StoreU(Limit(sums[i][j], low, high), df, to + j * kLanes);
        }
      }
      if (!whole) CopyRows(spare, kWidth, p.y + offset, y_row, kRows, column_end - column);
    }
  }
}

// Calls the instance of Tiles for `rows` and `vectors`.
template <Index kRows = kTileRows, Index kVectors = kPanelVectors>
TFN_INLINE void SelectTiles(Index rows, Index vectors, const Product& p, Index row, Index row_end,
                            Index column, Index column_end) {
  if constexpr (kRows > 1 && kVectors == kPanelVectors) {
    if (rows < kRows) {
      return SelectTiles<kRows - 1, kVectors>(rows, vectors, p, row, row_end, column, column_end);
    }
  }
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) {
      return SelectTiles<kRows, kVectors - 1>(rows, vectors, p, row, row_end, column, column_end);
    }
  }
  Tiles<kRows, kVectors>(p, row, row_end, column, column_end);
}

TFN_NOINLINE void MultiplyRows(const Product& p, Index rows, Index row, Index row_end) {
  if (row == row_end) return;
  Index column = 0;
  if (rows <= 2) {
    column = p.n - p.n % (kWideVectors / rows * kLanes);
    (rows == 1 ? Tiles<1, kWideVectors> : Tiles<2, kWideVectors / 2>)(p, row, row_end, 0, column);
  }
  while (column < p.n) {
    const Index vectors = std::min(CeilDiv(p.n - column, kLanes), kPanelVectors);
    const Index whole = RoundUp(p.n, kLanes) / kPanelWidth * kPanelWidth;
    const Index end = vectors == kPanelVectors ? std::min(whole, p.n) : p.n;
    SelectTiles(rows, vectors, p, row, row_end, column, end);
    column = end;
  }
}

}  // namespace

void MultiplyBlock(const Product& p) {
  if (p.m == 0) return;
  // Tiles of two nearly equal heights leave no short, slow one at the end.
  const Index tiles = CeilDiv(p.m, kTileRows), rows = p.m / tiles;
  const Index taller_end = p.m % tiles * (rows + 1);
  MultiplyRows(p, rows + 1, 0, taller_end);
  MultiplyRows(p, rows, taller_end, p.m);
  if (p.finish.curve != Curve::kNone) ApplyCurve(p.finish, p.y, p.y_stride, p.m, p.n);
}

TFN_SIMD_END
