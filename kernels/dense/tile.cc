// The register tiles of the matrix product.
#include "runtime/simd.h"

#include "dense/tile-inl.h"

TFN_SIMD_BEGIN
namespace {

// Products of one or two rows span several panels, to have enough independent sums.
constexpr Index kWideVectors = 8;

// Those of one vector of columns take more rows, where that is common.
constexpr Index kTallRows = kLanes < 8 ? kTileRows : 12;

static_assert(std::size(kZeros) >= kWideVectors * kLanes);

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
  const Index a_skip = p.runs > 1 ? p.run_stride - p.k * a_step : 0;
  const Index piece = p.piece > 0 ? p.piece : p.k;
  // The tiles of one panel share the fetching of the same panel of the next block: by stretches if
  // it is packed, and otherwise by columns.
  Index ahead_step = 0;
  if (kCanPrefetch && p.b_lookahead) {
    ahead_step = packed ? std::min<Index>(CeilDiv(b_step, CeilDiv(p.m, kTileRows)), 16) : b_step;
  }
  // Hides the pattern of a tall tile's rows, or the compiler finds each from the one before.
  Index row_starts[6];
  TFN_UNROLL for (Index i = 0; i < 6; ++i) {
    row_starts[i] = i * a_row;
    if (kRows > 6 && i > 0) asm("" : "+r"(row_starts[i]));
  }
  HWY_ALIGN float spare[kRows * kWidth];

  for (; row < row_end; row += kRows) {
    for (Index column = first_column; column < column_end; column += kWidth) {
      const Index offset = row * y_row + column;
      const float* a = p.a + row * a_row;
      const float* b = p.b + column * b_column + p.packed_row * b_step;
      const Index turn = CeilDiv(row, kTileRows);
      const float* ahead =
          b + p.b_lookahead + (packed ? turn * p.k * ahead_step : turn * 8 % kWidth);
      Index done = 0;
      do {
        VF sums[kRows][kVectors];
        TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
          TFN_UNROLL for (Index j = 0; j < kVectors; ++j) sums[i][j] = hn::Zero(df);
        }
        if (HWY_UNLIKELY(p.carried)) {
          AddRows(p.carried + row * p.carried_stride + column, p.carried_stride, sums);
        }

        const Index depth = std::min(piece, p.k - done);
        for (Index runs = p.runs; runs != 0; --runs, a += a_skip) {
          for (const float* end = b + depth * b_step; b != end; a += a_step, b += b_step) {
            if constexpr (kCanPrefetch && kRows > 2 && kRows <= 6)
              __builtin_prefetch(ahead += ahead_step, 0, 2);
            const float* lower = a + 6 * a_row;
            if constexpr (kRows > 6) asm("" : "+r"(a), "+r"(lower));
            VF right[kVectors];
            TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
              right[j] =
                  hn::LoadU(df, b + j / kPanelVectors * b_panel + j % kPanelVectors * kLanes);
            }
            TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
              const VF factor = hn::Set(df, i < 6 ? a[row_starts[i]] : lower[row_starts[i - 6]]);
              TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
                sums[i][j] = hn::MulAdd(factor, right[j], sums[i][j]);
              }
            }
          }
        }

        // Earlier pieces are added last, not carried on, so that rounding errors grow slowly.
        if (p.accumulates || done > 0) AddRows(p.y + offset, y_row, sums);
        if (done + piece >= p.k) FinishTile(p.finish, column, offset, y_row, sums);
        const bool whole = kHasMasks || column + kWidth <= column_end;
        const auto inside = hn::FirstN(df, std::min(column_end - column - kWidth + kLanes, kLanes));
        float* to = whole ? p.y + offset : spare;
        const Index to_row = whole ? y_row : kWidth;
        TFN_UNROLL for (Index i = 0; i < kRows; ++i, to += to_row) {
          TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
            if (kHasMasks && j == kVectors - 1) {
              hn::BlendedStore(sums[i][j], inside, df, to + j * kLanes);
            } else {
              hn::StoreU(sums[i][j], df, to + j * kLanes);
            }
          }
        }
        if (!whole) CopyRows(spare, kWidth, p.y + offset, y_row, kRows, column_end - column);
      } while ((done += piece) < p.k);
    }
  }
}

// One row by a packed b, which comes from memory. Panels that lie far apart are taken together, so
// that each of the streams is long enough to be prefetched. Returns how many columns it did.
[[maybe_unused]] TFN_NOINLINE Index MultiplyByStreams(const Product& p) {
  constexpr Index kStreams = kWideVectors / kPanelVectors;
  const Index columns = p.n / (kStreams * kPanelWidth) * kPanelWidth, gap = columns * p.packed_k;
  for (Index first = 0; first < columns; first += kPanelWidth) {
    const float* b = p.b + first * p.packed_k + p.packed_row * kPanelWidth;
    const float* a = p.a;
    for (Index done = 0; done < p.k; done += p.piece) {
      VF sums[kWideVectors];
      TFN_UNROLL for (Index j = 0; j < kWideVectors; ++j) sums[j] = hn::Zero(df);
      const float* end = b + std::min(p.piece, p.k - done) * kPanelWidth;
      for (; b != end; a += p.a_stride_k, b += kPanelWidth) {
        const VF factor = hn::Set(df, *a);
        TFN_UNROLL for (Index j = 0; j < kWideVectors; ++j) {
          const VF right = hn::LoadU(df, b + j / kPanelVectors * gap + j % kPanelVectors * kLanes);
          sums[j] = hn::MulAdd(factor, right, sums[j]);
        }
      }
      VF panels[kStreams][1][kPanelVectors];
      hwy::CopySameSize(&sums, &panels);
      for (Index i = 0, column = first; i < kStreams; ++i, column += columns) {
        if (p.accumulates || done > 0) AddRows(p.y + column, 0, panels[i]);
        if (done + p.piece >= p.k) FinishTile(p.finish, column, column, 0, panels[i]);
        hwy::CopyBytes<sizeof(panels[i])>(panels[i], p.y + column);
      }
    }
  }
  return kStreams * columns;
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
  if constexpr (kTallRows > kTileRows) {
    static constexpr std::array kTall{Tiles<7, 1>,  Tiles<8, 1>,  Tiles<9, 1>,
                                      Tiles<10, 1>, Tiles<11, 1>, Tiles<12, 1>};
    if (rows > 6) return kTall[rows - 7](p, row, row_end, 0, p.n);
  }
  Index column = 0;
  if (kPanelVectors == 2 && p.m == 1 && p.b_stride_n == 0 && p.piece > 0 && p.runs == 1) {
    column = MultiplyByStreams(p);
  } else if (rows <= 2 && p.n >= kWideVectors / 2 * kLanes) {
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

// Tiles would use one lane of each vector here.
void Dots(const Product& p) {
  constexpr Index kRows = 4;
  const Index last = (p.k - 1) & -kLanes;
  const auto inside = hn::FirstN(df, p.k - last);
  for (Index first = 0; first < p.m; first += kRows) {
    const float* row[kRows];
    VF sums[kRows];
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
      row[i] = p.a + std::min(first + i, p.m - 1) * p.a_stride_m;
      sums[i] = hn::Zero(df);
    }
    for (Index run = 0; run < p.runs; ++run) {
      const float* b = p.b + run * p.k;
      const Index at = run * p.run_stride;
      for (Index j = 0; j < last; j += kLanes) {
        const VF factor = hn::LoadU(df, b + j);
        TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
          sums[i] = hn::MulAdd(hn::LoadU(df, row[i] + at + j), factor, sums[i]);
        }
      }
      const VF factor = hn::IfThenElseZero(inside, hn::LoadU(df, b + last));
      TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
        const VF tail = hn::IfThenElseZero(inside, hn::LoadU(df, row[i] + at + last));
        sums[i] = hn::MulAdd(tail, factor, sums[i]);
      }
    }
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
      p.y[std::min(first + i, p.m - 1) * p.y_stride] = hn::ReduceSum(df, sums[i]);
    }
  }
}

void MultiplyBlock(const Product& first) {
  if (first.m == 0) return;
  Product p = first;
  // Tiles of two nearly equal heights leave no short, slow one at the end.
  const Index tiles = p.n <= kLanes ? CeilDiv(p.m, kTallRows) : CeilDiv(p.m, kTileRows);
  const Index rows = p.m / tiles;
  const Index taller_end = p.m % tiles * (rows + 1);
  for (Index i = 0; i <= p.repeats; ++i) {
    if (taller_end > 0) MultiplyRows(p, rows + 1, 0, taller_end);
    MultiplyRows(p, rows, taller_end, p.m);
    if (p.finish.curve != Curve::kNone) ApplyCurve(p.finish, p.y, p.y_stride, p.m, p.n);
    p.a += p.a_repeat, p.b += p.b_repeat, p.y += p.y_repeat;
    if (p.finish.residual) p.finish.residual += p.y_repeat;
  }
}

TFN_SIMD_END
