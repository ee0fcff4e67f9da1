// 3x3 convolution by Winograd's F(4x4, 3x3), which takes 36 multiplications for 16 pixels in place
// of 144, or F(3x3, 3x3), which takes 25 for 9 and has half the rounding error.
// The interpolation points are +-P, +-Q, infinity and, for the former, 0. P and Q are chosen for
// the least error: half that of the usual 1 and 2. An error that repeats in every tile does not
// average out in later layers, so their powers are exact in float32, and the filter is transformed
// in float64.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// The output transform magnifies the rounding errors of the sums over channels, so they are short.
constexpr Index kLongestPiece = 32;

template <double kFactor>
TFN_INLINE VF Times(VF v) {
  return hn::Mul(TFN_CONSTANT(static_cast<float>(kFactor)), v);
}

template <double kFactor>
TFN_INLINE VF Add(VF v, VF to) {
  return hn::MulAdd(TFN_CONSTANT(static_cast<float>(kFactor)), v, to);
}

template <double kFactor>
TFN_INLINE VF Subtract(VF v, VF from) {
  return hn::NegMulAdd(TFN_CONSTANT(static_cast<float>(kFactor)), v, from);
}

constexpr hn::ScalableTag<double> dd;
using VD = hn::Vec<decltype(dd)>;

// For a tile of this many pixels across. Each transform maps one column, and is applied twice.
template <Index kPixels>
struct Transform {
  static constexpr Index kSide = kPixels + 2;
  static constexpr bool kHasZero = kPixels == 4;
  static constexpr double kP = kHasZero ? 0.625 : 0.375, kQ = kHasZero ? 1.5 : 1.25;
  static constexpr double kPP = kP * kP, kQQ = kQ * kQ;

  // The points are in the order P, -P, Q, -Q, infinity, 0.
  static constexpr double kScaleP = 0.5 / ((kHasZero ? kPP : kP) * (kPP - kQQ));
  static constexpr double kScaleQ = 0.5 / ((kHasZero ? kQQ : kQ) * (kQQ - kPP));
  static constexpr double kSign = kHasZero ? 1 : -1;
  static constexpr double kFilterRows[6][3] = {
      {kScaleP, kScaleP * kP, kScaleP * kPP},
      {kSign * kScaleP, kSign * kScaleP * -kP, kSign * kScaleP * kPP},
      {kScaleQ, kScaleQ * kQ, kScaleQ * kQQ},
      {kSign * kScaleQ, kSign * kScaleQ * -kQ, kSign * kScaleQ * kQQ},
      {0, 0, 1},
      {1 / (kPP * kQQ), 0, 0}};

  static TFN_INLINE void Input(const VF (&column)[kSide], VF (&v)[kSide]) {
    const VF* d = column + kHasZero;
    const VF low_p = Subtract<kQQ>(d[0], d[2]), high_p = Subtract<kQQ>(d[1], d[3]);
    const VF low_q = Subtract<kPP>(d[0], d[2]), high_q = Subtract<kPP>(d[1], d[3]);
    v[0] = Add<kP>(low_p, high_p), v[2] = Add<kQ>(low_q, high_q);
    v[1] = Subtract<kP>(low_p, high_p);
    v[3] = Subtract<kQ>(low_q, high_q);
    v[4] = Subtract<kPP>(low_p, Subtract<kQQ>(d[2], d[4]));
    if constexpr (kHasZero) v[5] = Subtract<kPP>(d[1], Add<kPP * kQQ>(column[0], high_p));
  }

  static TFN_INLINE void Output(const VF (&m)[kSide], VF (&y)[kPixels]) {
    const VF even_p = hn::Add(m[0], m[1]), even_q = hn::Add(m[2], m[3]);
    const VF odd_p = Times<kP>(hn::Sub(m[0], m[1])), odd_q = Times<kQ>(hn::Sub(m[2], m[3]));
    y[1] = hn::Add(odd_p, odd_q);
    if constexpr (kHasZero) {
      y[0] = hn::Add(hn::Add(m[5], even_p), even_q);
      y[2] = Add<kPP>(even_p, Times<kQQ>(even_q));
      y[3] = Add<kPP>(odd_p, Add<kQQ>(odd_q, m[4]));
    } else {
      y[0] = hn::Add(even_p, even_q);
      y[2] = Add<kPP>(even_p, Add<kQQ>(even_q, m[4]));
    }
  }
};

TFN_INLINE VD TransformFilter(const double (&row)[3], VD g0, VD g1, VD g2) {
  return hn::MulAdd(hn::Set(dd, row[0]), g0,
                    hn::MulAdd(hn::Set(dd, row[1]), g1, hn::Mul(hn::Set(dd, row[2]), g2)));
}

template <Index kCount>
TFN_INLINE void LoadEach(const float* from, Index stride, VF (&to)[kCount]) {
  TFN_UNROLL for (Index i = 0; i < kCount; ++i) to[i] = hn::LoadU(df, from + i * stride);
}

template <Index kCount>
TFN_INLINE void StoreEach(const VF (&from)[kCount], float* to, Index stride) {
  TFN_UNROLL for (Index i = 0; i < kCount; ++i) hn::StoreU(from[i], df, to + i * stride);
}

constexpr Index Planes(Index side) { return (side + 2) * (side + 2); }
constexpr Index RowSize(Index channels) { return RoundUp(channels, kLanes) + kWinogradSkew; }

struct Job {
  const WinogradCommand& c;
  const float* x;
  const float* filter;
  float* y;
  Finish finish;

  // The image and first output pixel of a tile.
  struct Place {
    Index image, top, left;
  };
  Place Locate(Index tile) const {
    const Index across = CeilDiv(c.out_w, c.side), down = CeilDiv(c.out_h, c.side);
    return {tile / across / down, tile / across % down * c.side, tile % across * c.side};
  }

  template <Index kPixels>
  TFN_NOINLINE void ReadTile(Index tile, float* to) const {
    constexpr Index kSide = kPixels + 2;
    const auto [image, top, left] = Locate(tile);
    const Index channels = c.channels, plane = RowSize(channels), line = c.in_w * channels;
    const Range rows = Inside(top - c.pad_h, 1, kSide, c.in_h);
    const Range columns = Inside(left - c.pad_w, 1, kSide, c.in_w);
    const float* from = x + (image * c.in_h + top - c.pad_h) * line + (left - c.pad_w) * channels;
    const uint32_t inside = (1 << columns.end) - (1 << columns.begin);
    // Rows in the padding stay zero.
    HWY_ALIGN float half[kSide * kSide * kLanes];
    if (rows.size() < kSide) std::fill_n(half, kSide * kSide * kLanes, 0.0f);
    for (Index channel = 0; channel < channels; channel += kLanes) {
      VF d[kSide], v[kSide];
      for (Index i = rows.begin; i < rows.end; ++i) {
        const float* row = from + i * line + channel;
        if (HWY_LIKELY(inside == (1 << kSide) - 1)) {
          LoadEach(row, channels, d);
        } else {
          TFN_UNROLL for (Index j = 0; j < kSide; ++j) {
            d[j] = inside >> j & 1 ? hn::LoadU(df, row + j * channels) : hn::Zero(df);
          }
        }
        Transform<kPixels>::Input(d, v);
        StoreEach(v, half + i * kSide * kLanes, kLanes);
      }
      for (Index j = 0; j < kSide; ++j) {
        LoadEach(half + j * kLanes, kSide * kLanes, d);
        Transform<kPixels>::Input(d, v);
        StoreEach(v, to + j * plane + channel, kSide * plane);
      }
    }
  }

  template <Index kPixels>
  TFN_NOINLINE void WriteTile(Index tile, const float* from) const {
    constexpr Index kSide = kPixels + 2;
    const auto [image, top, left] = Locate(tile);
    const Index n = c.filters, plane = RowSize(n), line = c.out_w * n;
    const Index rows = std::min<Index>(kPixels, c.out_h - top);
    const Index columns = std::min<Index>(kPixels, c.out_w - left);
    const Index corner = (image * c.out_h + top) * line + left * n;
    const float* residual = finish.residual;
    float* out = y;
    HWY_ALIGN float half[kPixels * kSide * kLanes];
    for (Index first = 0; first < n; first += kLanes) {
      // The last vector overlaps the one before it, as there are at least kLanes filters.
      const Index channel = std::min(first, n - kLanes);
      VF m[kSide], sums[kPixels];
      for (Index j = 0; j < kSide; ++j) {
        LoadEach(from + j * plane + channel, kSide * plane, m);
        Transform<kPixels>::Output(m, sums);
        StoreEach(sums, half + j * kLanes, kSide * kLanes);
      }
      const VF bias = finish.bias ? hn::LoadU(df, finish.bias + channel) : hn::Zero(df);
      const VF low = hn::Set(df, finish.low), high = hn::Set(df, finish.high);
      for (Index i = 0; i < rows; ++i) {
        LoadEach(half + i * kSide * kLanes, kLanes, m);
        Transform<kPixels>::Output(m, sums);
        TFN_UNROLL for (Index j = 0; j < kPixels; ++j) {
          if (j == columns) break;
          const Index at = corner + i * line + j * n + channel;
          VF v = hn::Add(sums[j], bias);
          if (residual) v = hn::Add(v, hn::LoadU(df, residual + at));
          hn::StoreU(Limit(v, low, high), df, out + at);
        }
      }
    }
    if (finish.curve == Curve::kNone) return;
    for (Index i = 0; i < rows; ++i) ApplyCurve(finish, y + corner + i * line, n, columns, n);
  }

  // Inside another ParallelFor, the three steps run on the calling thread.
  TFN_NOINLINE void Run(Range tiles, float* scratch) const {
    const Index k = c.channels, n = c.filters, planes = Planes(c.side);
    const auto read = c.side == 3 ? &Job::ReadTile<3> : &Job::ReadTile<4>;
    const auto write = c.side == 3 ? &Job::WriteTile<3> : &Job::WriteTile<4>;
    const Index in_tile = planes * RowSize(k) + kWinogradSkew;
    const Index out_tile = planes * RowSize(n) + kWinogradSkew;
    float* products = scratch + tiles.size() * in_tile;
    ParallelFor(tiles.size(), 120.0f * k / kLanes, [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end; ++i) (this->*read)(tiles.begin + i, scratch + i * in_tile);
    });
    MultiplyAll(PackedProduct(scratch, in_tile, filter, products, out_tile, tiles.size(),
                              RoundUp(n, kLanes), k),
                planes, [&](Index plane, Product& p) HWY_ATTR {
                  p.piece = CeilDiv(k, CeilDiv(k, kLongestPiece));
                  p.a += plane * RowSize(k);
                  p.b += plane * PackedSize(k, n);
                  p.y += plane * RowSize(n);
                });
    ParallelFor(tiles.size(), 100.0f * n / kLanes, [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end; ++i) (this->*write)(tiles.begin + i, products + i * out_tile);
    });
  }
};

}  // namespace

TFN_KERNEL(WinogradFilter) {
  const Index k = c.channels, n = c.filters, size = PackedSize(k, n);
  const auto* rows = c.side == 3 ? Transform<3>::kFilterRows : Transform<4>::kFilterRows;
  ParallelFor(k, 40.0f * n, [&](Index begin, Index end) HWY_ATTR {
    const hn::Rebind<float, decltype(dd)> narrow;
    // By panels, so that each of the matrices is written in order.
    for (Index panel = 0; panel < n; panel += kPanelWidth) {
      const Index last = std::min(RoundUp(n, kLanes), panel + kPanelWidth);
      for (Index row = begin; row < end; ++row) {
        for (Index column = panel; column < last; column += kLanes / 2) {
          const float* from = context.Get<float>(c.filter) + row * n + column;
          float* to = context.Get<float>(c.packed) + PackedOffset(k, n, row, column);
          VD g[9], half[3];
          for (Index i = 0; i < 9; ++i)
            g[i] = hn::PromoteTo(dd, hn::LoadU(narrow, from + i * k * n));
          for (Index i = 0; i < c.side + 2; ++i) {
            TFN_UNROLL for (Index j = 0; j < 3; ++j) half[j] =
                TransformFilter(rows[i], g[j], g[3 + j], g[6 + j]);
            for (Index j = 0; j < c.side + 2; ++j, to += size) {
              const VD u = TransformFilter(rows[j], half[0], half[1], half[2]);
              hn::StoreU(hn::DemoteTo(narrow, u), narrow, to);
            }
          }
        }
      }
    }
  });
}

TFN_KERNEL(Winograd) {
  const Job job{c, context.Get<float>(c.x), context.Get<float>(c.filter), context.Get<float>(c.y),
                Resolve(c, context)};
  const Index tiles = c.images * CeilDiv(c.out_h, c.side) * CeilDiv(c.out_w, c.side);
  if (c.tiles > 0) {
    const Index blocks = CeilDiv(tiles, c.tiles);
    for (Index i = 0; i < blocks; ++i) {
      job.Run(Part(tiles, blocks, i), context.Get<float>(c.scratch));
    }
    return;
  }
  const Index tile_size =
      Planes(c.side) * (RowSize(c.channels) + RowSize(c.filters)) + 2 * kWinogradSkew;
  const Index block = std::min(kWinogradStackFloats / tile_size, 4 * kTileRows);
  const Index blocks = std::min(tiles, RoundUp(CeilDiv(tiles, block), ThreadCount()));
  ParallelFor(blocks, 1e5f, [&](Index begin, Index end) HWY_ATTR {
    HWY_ALIGN float scratch[kWinogradStackFloats];
    for (Index i = begin; i < end; ++i) job.Run(Part(tiles, blocks, i), scratch);
  });
}

TFN_SIMD_END
