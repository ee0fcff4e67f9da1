// Sums float32 activations times narrow weights, which are widened as they are needed.
#include "runtime/simd.h"

#include "quantized/sums-inl.h"
#include "quantized/widen-inl.h"

TFN_SIMD_BEGIN
namespace {

// A sum is taken in pieces this long, whose widened weights stay in the first cache.
constexpr Index kPiece = kLanes < 16 ? 128 : 64;
constexpr Index kTileRows = HWY_NATIVE_FMA ? 6 : kMayDotSigned ? 5 : 4;
// Up to this many rows, the weights go straight from memory to the products.
constexpr Index kMostDirectRows = kHasManyRegisters ? 4 : 2;

using WideRow = float[kLevelLanes];

// Pairs of vectors from one row of a panel, less their zeros.
template <Index kVectors, typename T>
TFN_INLINE void LoadWeights(const T* from, const Columns* columns, VF (&weights)[kVectors]) {
  TFN_UNROLL for (Index j = 0; j < kVectors; j += 2) {
    if constexpr (std::is_same_v<T, float>) {
      weights[j] = hn::Load(df, from + j * kLanes);
      weights[j + 1] = hn::Load(df, from + (j + 1) * kLanes);
    } else {
      Widen(from + j * kLanes, weights[j], weights[j + 1]);
    }
  }
  if constexpr (std::is_integral_v<T>) {
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      weights[j] = hn::Sub(weights[j], hn::LoadU(df, columns[j].offset));
    }
  }
}

// One piece of the sums: `depth` activations from `at` on in each row.
struct Piece {
  Index at, depth;
  bool is_first;
};

template <Index kRows, Index kVectors, typename T>
TFN_NOINLINE void Tile(const Piece& piece, const uint8_t* const* rows, const T* weights, Index step,
                       const Columns* columns, float* to) {
  VF sums[kRows][kVectors];
  const float* row[kRows];
  TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
    row[i] = reinterpret_cast<const float*>(rows[i]) + piece.at;
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) sums[i][j] = hn::Zero(df);
  }
  for (Index k = 0, depth = piece.depth; k != depth; ++k, weights += step) {
    VF right[kVectors];
    LoadWeights(weights, columns, right);
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
      const VF left = hn::Set(df, row[i][k]);
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
        sums[i][j] = hn::MulAdd(left, right[j], sums[i][j]);
      }
    }
  }
  const bool is_first = piece.is_first;
  TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      float* sum = to + i * kLevelLanes + j * kLanes;
      hn::Store(is_first ? sums[i][j] : hn::Add(sums[i][j], hn::Load(df, sum)), df, sum);
    }
  }
}

// Whole tiles of kRows rows, and then one of the rest.
template <Index kRows, typename T>
TFN_INLINE void Tiles(const Panel& p, const Piece& piece, const uint8_t* const* rows, Index count,
                      const T* weights, Index step, float* to) {
  for (; count >= kRows; count -= kRows, rows += kRows, to += kRows * kLevelLanes) {
    if constexpr (kHasManyRegisters || kRows == 1) {
      if (p.vectors > 2) {
        Tile<kRows, 4>(piece, rows, weights, step, p.columns, to);
        continue;
      }
    }
    for (Index j = 0; j < p.vectors; j += 2) {
      Tile<kRows, 2>(piece, rows, weights + j * kLanes, step, p.columns + j, to + j * kLanes);
    }
  }
  if constexpr (kRows > 1) Tiles<kRows - 1>(p, piece, rows, count, weights, step, to);
}

TFN_NOINLINE void WideTiles(const Panel& p, const Piece& piece, const uint8_t* const* rows,
                            Index count, const WideRow* wide, float* to) {
  Tiles<kTileRows>(p, piece, rows, count, *wide, kLevelLanes, to);
}

template <typename T>
void SumRows(Panel& p, const uint8_t* const* rows, Index count, SumRow* sums) {
  alignas(64) WideRow wide[kPiece];
  float* to = reinterpret_cast<float*>(sums);
  const T* weights = reinterpret_cast<const T*>(p.weights);
  const Index step = p.vectors * kLanes;
  for (Index run = 0; run < p.run_count; ++run) {
    for (Index done = 0; done < p.run_length; done += kPiece) {
      const Piece piece{p.runs[run] + done, std::min(kPiece, p.run_length - done), run + done == 0};
      if (count <= kMostDirectRows) {
        Tiles<kMostDirectRows>(p, piece, rows, count, weights, step, to);
      } else {
        for (Index k = 0; k < piece.depth; ++k) {
          // The next piece arrives while this one is multiplied.
          for (Index at = 0; !HWY_ARCH_WASM && at < kLevelLanes; at += 64 / sizeof(T)) {
            __builtin_prefetch(weights + (k + kPiece) * step + at, 0, 2);
          }
          VF row[kQuad];
          LoadWeights(weights + k * step, p.columns, row);
          TFN_UNROLL for (Index j = 0; j < kQuad; ++j) hn::Store(row[j], df, wide[k] + j * kLanes);
        }
        WideTiles(p, piece, rows, count, wide, to);
      }
      weights += piece.depth * step;
    }
  }
}

}  // namespace

Summer FloatSummerFor(DType dtype) {
  return WithNarrowType(dtype, []<typename T>() { return &SumRows<T>; });
}

TFN_SIMD_END
