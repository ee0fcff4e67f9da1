// 3x3 convolution by Winograd's F(4x4, 3x3): 36 multiplications for 16 pixels, in place of 144.
// The interpolation points are 0, +-P, +-Q and infinity. P = 5/8 and Q = 3/2 keep the transforms'
// entries near 1, which halves the rounding error of the usual 1 and 2. An error that repeats in
// every tile does not average out in later layers, so their powers are exact in float32, and the
// filter is transformed in float64.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

constexpr double kP = 0.625, kQ = 1.5, kPP = kP * kP, kQQ = kQ * kQ;
// The output transform magnifies the rounding errors of the sums over channels, so they are short.
constexpr Index kLongestSum = kLanes < 16 ? 32 : 64;
constexpr Index kPlanes = 36;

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

constexpr double kScaleP = 0.5 / (kPP * (kPP - kQQ)), kScaleQ = 0.5 / (kQQ * (kQQ - kPP));
constexpr double kFilterRows[6][3] = {{1 / (kPP * kQQ), 0, 0},
                                      {kScaleP, kScaleP * kP, kScaleP * kPP},
                                      {kScaleP, kScaleP * -kP, kScaleP * kPP},
                                      {kScaleQ, kScaleQ * kQ, kScaleQ * kQQ},
                                      {kScaleQ, kScaleQ * -kQ, kScaleQ * kQQ},
                                      {0, 0, 1}};

TFN_INLINE VD TransformFilter(Index i, VD g0, VD g1, VD g2) {
  const auto& row = kFilterRows[i];
  return hn::MulAdd(hn::Set(dd, row[0]), g0,
                    hn::MulAdd(hn::Set(dd, row[1]), g1, hn::Mul(hn::Set(dd, row[2]), g2)));
}

// Each transform maps one column of a tile, and is applied twice.
TFN_INLINE void TransformInput(const VF (&d)[6], VF (&v)[6]) {
  const VF even_p = Subtract<kQQ>(d[2], d[4]), odd_p = Subtract<kQQ>(d[1], d[3]);
  const VF even_q = Subtract<kPP>(d[2], d[4]), odd_q = Subtract<kPP>(d[1], d[3]);
  v[0] = Subtract<kPP>(d[2], Add<kPP * kQQ>(d[0], even_p));
  v[1] = Add<kP>(odd_p, even_p);
  v[2] = Subtract<kP>(odd_p, even_p);
  v[3] = Add<kQ>(odd_q, even_q);
  v[4] = Subtract<kQ>(odd_q, even_q);
  v[5] = Subtract<kPP>(d[3], Add<kPP * kQQ>(d[1], Subtract<kQQ>(d[3], d[5])));
}

TFN_INLINE void TransformOutput(const VF (&m)[6], VF (&y)[4]) {
  const VF even_p = hn::Add(m[1], m[2]), even_q = hn::Add(m[3], m[4]);
  const VF odd_p = Times<kP>(hn::Sub(m[1], m[2])), odd_q = Times<kQ>(hn::Sub(m[3], m[4]));
  y[0] = hn::Add(hn::Add(m[0], even_p), even_q);
  y[1] = hn::Add(odd_p, odd_q);
  y[2] = Add<kPP>(even_p, Times<kQQ>(even_q));
  y[3] = Add<kPP>(odd_p, Add<kQQ>(odd_q, m[5]));
}

template <Index kCount>
TFN_INLINE void LoadEach(const float* from, Index stride, VF (&to)[kCount]) {
  TFN_UNROLL for (Index i = 0; i < kCount; ++i) to[i] = hn::LoadU(df, from + i * stride);
}

template <Index kCount>
TFN_INLINE void StoreEach(const VF (&from)[kCount], float* to, Index stride) {
  TFN_UNROLL for (Index i = 0; i < kCount; ++i) hn::StoreU(from[i], df, to + i * stride);
}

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
    const Index across = CeilDiv(c.out_w, 4), down = CeilDiv(c.out_h, 4);
    return {tile / across / down, tile / across % down * 4, tile % across * 4};
  }

  TFN_NOINLINE void ReadTile(Index tile, float* to) const {
    const auto [image, top, left] = Locate(tile);
    const Index channels = c.channels, plane = RowSize(channels), line = c.in_w * channels;
    const Range rows = Inside(top - c.pad_h, 1, 6, c.in_h);
    const Range columns = Inside(left - c.pad_w, 1, 6, c.in_w);
    const float* from = x + (image * c.in_h + top - c.pad_h) * line + (left - c.pad_w) * channels;
    const uint32_t inside = (1 << columns.end) - (1 << columns.begin);
    // Rows in the padding stay zero.
    HWY_ALIGN float half[kPlanes * kLanes];
    if (rows.size() < 6) std::fill_n(half, kPlanes * kLanes, 0.0f);
    for (Index channel = 0; channel < channels; channel += kLanes) {
      VF d[6], v[6];
      for (Index i = rows.begin; i < rows.end; ++i) {
        const float* row = from + i * line + channel;
        if (HWY_LIKELY(inside == 63)) {
          LoadEach(row, channels, d);
        } else {
          TFN_UNROLL for (Index j = 0; j < 6; ++j) {
            d[j] = inside >> j & 1 ? hn::LoadU(df, row + j * channels) : hn::Zero(df);
          }
        }
        TransformInput(d, v);
        StoreEach(v, half + i * 6 * kLanes, kLanes);
      }
      for (Index j = 0; j < 6; ++j) {
        LoadEach(half + j * kLanes, 6 * kLanes, d);
        TransformInput(d, v);
        StoreEach(v, to + j * plane + channel, 6 * plane);
      }
    }
  }

  TFN_NOINLINE void WriteTile(Index tile, const float* from) const {
    const auto [image, top, left] = Locate(tile);
    const Index n = c.filters, plane = RowSize(n), line = c.out_w * n;
    const Index rows = std::min<Index>(4, c.out_h - top);
    const Index columns = std::min<Index>(4, c.out_w - left);
    const Index corner = (image * c.out_h + top) * line + left * n;
    const float* residual = finish.residual;
    float* out = y;
    HWY_ALIGN float half[24 * kLanes];
    for (Index first = 0; first < n; first += kLanes) {
      // The last vector overlaps the one before it, as there are at least kLanes filters.
      const Index channel = std::min(first, n - kLanes);
      VF m[6], sums[4];
      for (Index j = 0; j < 6; ++j) {
        LoadEach(from + j * plane + channel, 6 * plane, m);
        TransformOutput(m, sums);
        StoreEach(sums, half + j * kLanes, 6 * kLanes);
      }
      const VF bias = finish.bias ? hn::LoadU(df, finish.bias + channel) : hn::Zero(df);
      const VF low = hn::Set(df, finish.low), high = hn::Set(df, finish.high);
      for (Index i = 0; i < rows; ++i) {
        LoadEach(half + i * 6 * kLanes, kLanes, m);
        TransformOutput(m, sums);
        TFN_UNROLL for (Index j = 0; j < 4; ++j) {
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
    const Index k = c.channels, n = c.filters, in_tile = kPlanes * RowSize(k) + kWinogradSkew;
    const Index out_tile = kPlanes * RowSize(n) + kWinogradSkew;
    float* products = scratch + tiles.size() * in_tile;
    ParallelFor(tiles.size(), 120.0f * k / kLanes, [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end; ++i) ReadTile(tiles.begin + i, scratch + i * in_tile);
    });
    MultiplyAll(PackedProduct(scratch, in_tile, filter, products, out_tile, tiles.size(),
                              RoundUp(n, kLanes), k),
                kPlanes, [&](Index plane, Product& p) HWY_ATTR {
                  p.piece = CeilDiv(k, CeilDiv(k, kLongestSum));
                  p.a += plane * RowSize(k);
                  p.b += plane * PackedSize(k, n);
                  p.y += plane * RowSize(n);
                });
    ParallelFor(tiles.size(), 100.0f * n / kLanes, [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end; ++i) WriteTile(tiles.begin + i, products + i * out_tile);
    });
  }
};

}  // namespace

TFN_KERNEL(WinogradFilter) {
  const Index k = c.channels, n = c.filters, size = PackedSize(k, n);
  ParallelFor(k, 40.0f * n, [&](Index begin, Index end) HWY_ATTR {
    const hn::Rebind<float, decltype(dd)> narrow;
    // By panels, so that each of the 36 matrices is written in order.
    for (Index panel = 0; panel < n; panel += kPanelWidth) {
      const Index last = std::min(RoundUp(n, kLanes), panel + kPanelWidth);
      for (Index row = begin; row < end; ++row) {
        for (Index column = panel; column < last; column += kLanes / 2) {
          const float* from = context.Get<float>(c.filter) + row * n + column;
          float* to = context.Get<float>(c.packed) + PackedOffset(k, n, row, column);
          VD g[9], half[3];
          for (Index i = 0; i < 9; ++i)
            g[i] = hn::PromoteTo(dd, hn::LoadU(narrow, from + i * k * n));
          for (Index i = 0; i < 6; ++i) {
            TFN_UNROLL for (Index j = 0; j < 3; ++j) half[j] =
                TransformFilter(i, g[j], g[3 + j], g[6 + j]);
            for (Index j = 0; j < 6; ++j, to += size) {
              const VD u = TransformFilter(j, half[0], half[1], half[2]);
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
  const Index tiles = c.images * CeilDiv(c.out_h, 4) * CeilDiv(c.out_w, 4);
  if (c.tiles > 0) {
    const Index blocks = CeilDiv(tiles, c.tiles);
    for (Index i = 0; i < blocks; ++i) {
      job.Run(Part(tiles, blocks, i), context.Get<float>(c.scratch));
    }
    return;
  }
  const Index tile_size = kPlanes * (RowSize(c.channels) + RowSize(c.filters)) + 2 * kWinogradSkew;
  const Index block = std::min(kWinogradStackFloats / tile_size, 4 * kTileRows);
  const Index blocks = std::min(tiles, RoundUp(CeilDiv(tiles, block), ThreadCount()));
  ParallelFor(blocks, 1e5f, [&](Index begin, Index end) HWY_ATTR {
    HWY_ALIGN float scratch[kWinogradStackFloats];
    for (Index i = begin; i < end; ++i) job.Run(Part(tiles, blocks, i), scratch);
  });
}

TFN_SIMD_END
