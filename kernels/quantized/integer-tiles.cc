// Sums products of levels, in register tiles.
#include "runtime/simd.h"

#include <cstring>

#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

// A tile's sums, a row of weights and one quad of activations fill the registers. V8 keeps some for
// itself, and widening to pairs takes more.
constexpr Index kTileVectors = kHasManyRegisters ? 4 : 2;
constexpr Index TileRows(Dot dot) {
  if (dot == Dot::kByPairs) return 4;
  return HWY_ARCH_WASM ? 5 : 6;
}
// With few rows a tile takes the whole panel, to have enough independent sums.
constexpr Index kMostRowsOfWideTile = 2;

// Sums `count` rows, in whole tiles, for kVectors vectors of columns from vector `first` on.
template <Dot kDot, Index kRows, Index kVectors>
TFN_NOINLINE void Tiles(Panel& p, Index first, const uint8_t* const* rows, Index count,
                        SumRow* to) {
  const Index step = p.vectors * kLevelLanes, run_bytes = RoundUp(p.run_length, kQuad);
  const Index ahead_step = p.ahead_step;
  const uint8_t* ahead = p.ahead;
  for (; count > 0; count -= kRows, rows += kRows, to += kRows) {
    VI sums[kRows][kVectors];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      const VI start = hn::LoadU(d32, p.columns[first + j].start);
      TFN_UNROLL for (Index i = 0; i < kRows; ++i) sums[i][j] = start;
    }
    const uint8_t* row[kRows];
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) row[i] = rows[i];
    const uint8_t* weights = p.weights + first * kLevelLanes;
    const int32_t *run = p.runs, *const last_run = run + p.run_count;
    do {
      Index k = *run;
      const Index end = k + run_bytes;
      do {
        if constexpr (!HWY_ARCH_WASM && kRows > 2) __builtin_prefetch(ahead += ahead_step, 0, 2);
        VI right[kVectors];
        TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
          right[j] = LoadQuads(weights + j * kLevelLanes);
        }
        TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
          int32_t quad;
          std::memcpy(&quad, row[i] + k, kQuad);
          const VI left = ForDot<kDot>(hn::Set(d32, quad));
          TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
            sums[i][j] = AddQuads<kDot>(sums[i][j], left, right[j]);
          }
        }
        weights += step;
      } while ((k += kQuad) != end);
    } while (++run != last_run);
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
        hn::Store(sums[i][j], d32, to[i] + (first + j) * kLanes);
      }
    }
  }
  p.ahead = ahead;
}

template <Dot kDot, Index kRows>
TFN_INLINE void TilesAcross(Panel& p, const uint8_t* const* rows, Index count, SumRow* to) {
  if (kTileVectors == 4 || kRows <= kMostRowsOfWideTile) {
    if (p.vectors == 4) return Tiles<kDot, kRows, 4>(p, 0, rows, count, to);
  }
  if constexpr (kTileVectors == 4) {
    if (p.vectors == 3) return Tiles<kDot, kRows, 3>(p, 0, rows, count, to);
  }
  Index first = 0;
  for (; first + 2 <= p.vectors; first += 2) Tiles<kDot, kRows, 2>(p, first, rows, count, to);
  if (first < p.vectors) Tiles<kDot, kRows, 1>(p, first, rows, count, to);
}

// Whole tiles of kRows rows, and then one of the rest.
template <Dot kDot, Index kRows = TileRows(kDot)>
void SumRows(Panel& p, const uint8_t* const* rows, Index count, SumRow* to) {
  const Index whole = count - count % kRows;
  if (whole > 0) TilesAcross<kDot, kRows>(p, rows, whole, to);
  if constexpr (kRows > 1) {
    if (whole < count) SumRows<kDot, kRows - 1>(p, rows + whole, count - whole, to + whole);
  }
}

}  // namespace

Summer IntegerSummer() {
  return WithBestDot([]<Dot kDot>() { return &SumRows<kDot>; });
}

TFN_SIMD_END
