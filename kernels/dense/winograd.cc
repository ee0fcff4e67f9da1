// 3x3 convolution by Winograd's F(2x2, 3x3), which takes 16 multiplications for 4 pixels in place
// of 36. Along each axis, with inputs d and weights g:
//
//   m0 = (d0 - d2) g0                    y0 = m0 + m1 + m2
//   m1 = (d1 + d2) (g0 + g1 + g2) / 2    y1 = m1 - m2 - m3
//   m2 = (d2 - d1) (g0 - g1 + g2) / 2
//   m3 = (d1 - d3) g2
//
// So each output reads only its own window, and small whole numbers stay exact. No larger tile
// does either.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// A tile has 2x2 outputs and 4x4 inputs. Each of its 16 transformed values lies in a plane.
constexpr Index kOutputs = 2, kInputs = 4;
static_assert(kInputs * kInputs == kWinogradPlanes);

using Four = std::array<VF, kInputs>;

TFN_INLINE Four TransformInput(const Four& d) {
  return {hn::Sub(d[0], d[2]), hn::Add(d[1], d[2]), hn::Sub(d[2], d[1]), hn::Sub(d[1], d[3])};
}

TFN_INLINE Four TransformFilter(VF g0, VF g1, VF g2) {
  // Halved first, so that no sum overflows needlessly.
  const VF half = hn::Set(df, 0.5f);
  const VF ends = hn::Add(hn::Mul(g0, half), hn::Mul(g2, half)), middle = hn::Mul(g1, half);
  return {g0, hn::Add(ends, middle), hn::Sub(ends, middle), g2};
}

TFN_INLINE std::array<VF, kOutputs> TransformOutput(const Four& m) {
  return {hn::Add(hn::Add(m[0], m[1]), m[2]), hn::Sub(hn::Sub(m[1], m[2]), m[3])};
}

TFN_INLINE Four LoadFour(const float* from, Index stride) {
  return {hn::LoadU(df, from), hn::LoadU(df, from + stride), hn::LoadU(df, from + 2 * stride),
          hn::LoadU(df, from + 3 * stride)};
}

TFN_INLINE void StoreFour(const Four& from, float* to, Index stride) {
  TFN_UNROLL for (Index i = 0; i < kInputs; ++i) hn::StoreU(from[i], df, to + i * stride);
}

constexpr Index RowSize(Index channels) { return RoundUp(channels, kLanes) + kWinogradSkew; }
constexpr Index TileSize(Index channels) {
  return kWinogradPlanes * RowSize(channels) + kWinogradSkew;
}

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
    const Index across = CeilDiv(c.out_w, kOutputs), down = CeilDiv(c.out_h, kOutputs);
    return {tile / across / down, tile / across % down * kOutputs, tile % across * kOutputs};
  }
  void Advance(Place& place) const {
    if ((place.left += kOutputs) < c.out_w) return;
    place.left = 0;
    if ((place.top += kOutputs) < c.out_h) return;
    place.top = 0, ++place.image;
  }

  // `load` gives a row of the tile's inputs, for the vector of channels at the given place.
  template <typename Load>
  TFN_INLINE void TransformTile(float* to, const Load& load) const {
    const Index channels = c.channels, plane = RowSize(channels);
    for (Index channel = 0; channel < channels; channel += kLanes, to += kLanes) {
      // In this order no more than three rows are live, which 16 registers can hold.
      const Four second = TransformInput(load(1, channel)),
                 third = TransformInput(load(2, channel));
      const Four first = TransformInput(load(0, channel));
      TFN_UNROLL for (Index j = 0; j < kInputs; ++j) {
        hn::StoreU(hn::Sub(first[j], third[j]), df, to + j * plane);
        hn::StoreU(hn::Add(second[j], third[j]), df, to + (kInputs + j) * plane);
        hn::StoreU(hn::Sub(third[j], second[j]), df, to + (2 * kInputs + j) * plane);
      }
      const Four last = TransformInput(load(3, channel));
      TFN_UNROLL for (Index j = 0; j < kInputs; ++j) {
        hn::StoreU(hn::Sub(second[j], last[j]), df, to + (3 * kInputs + j) * plane);
      }
    }
  }

  TFN_NOINLINE void ReadTile(const Place& place, float* to) const {
    const Index channels = c.channels, line = c.in_w * channels;
    const Index top = place.top - c.pad_h, left = place.left - c.pad_w;
    const float* from = x + (place.image * c.in_h + top) * line + left * channels;
    const Range rows = Inside(top, 1, kInputs, c.in_h), columns = Inside(left, 1, kInputs, c.in_w);
    if (rows.size() == kInputs && columns.size() == kInputs) {
      return TransformTile(to, [=](Index row, Index channel) HWY_ATTR {
        return LoadFour(from + row * line + channel, channels);
      });
    }
    uint32_t inside = 0;
    for (Index row = rows.begin; row < rows.end; ++row) {
      inside |= ((1 << columns.end) - (1 << columns.begin)) << (kInputs * row);
    }
    TransformTile(to, [=](Index row, Index channel) HWY_ATTR __attribute__((always_inline)) {
      Four d;
      TFN_UNROLL for (Index j = 0; j < kInputs; ++j) {
        const bool is_inside = inside >> (kInputs * row + j) & 1;
        d[j] = is_inside ? hn::LoadU(df, from + row * line + j * channels + channel) : hn::Zero(df);
      }
      return d;
    });
  }

  TFN_NOINLINE void WriteTile(const Place& place, const float* from) const {
    const Index n = c.filters, plane = RowSize(n), line = c.out_w * n;
    const Index rows = std::min<Index>(kOutputs, c.out_h - place.top);
    const Index columns = std::min<Index>(kOutputs, c.out_w - place.left);
    const Index corner = (place.image * c.out_h + place.top) * line + place.left * n;
    // A copy, which the compiler knows that no store changes.
    const Finish own = finish;
    float* out = y;
    const VF low = hn::Set(df, own.low), high = hn::Set(df, own.high);
    for (Index first = 0; first < n; first += kLanes) {
      // The last vector overlaps the one before it, as there are at least kLanes filters.
      const Index channel = std::min(first, n - kLanes);
      Four halves[kOutputs];
      TFN_UNROLL for (Index j = 0; j < kInputs; ++j) {
        const auto column = TransformOutput(LoadFour(from + j * plane + channel, kInputs * plane));
        halves[0][j] = column[0], halves[1][j] = column[1];
      }
      TFN_UNROLL for (Index i = 0; i < kOutputs; ++i) {
        const auto sums = TransformOutput(halves[i]);
        TFN_UNROLL for (Index j = 0; j < kOutputs; ++j) {
          if (i >= rows || j >= columns) continue;
          const Index at = corner + i * line + j * n + channel;
          const VF v = own.WithResidual(own.Affine(sums[j], channel), channel, at);
          hn::StoreU(Limit(v, low, high), df, out + at);
        }
      }
    }
    if (own.curve == Curve::kNone) return;
    for (Index i = 0; i < rows; ++i) ApplyCurve(own, out + corner + i * line, n, columns, n);
  }

  // Inside another ParallelFor, the three steps run on the calling thread.
  TFN_NOINLINE void Run(Range tiles, float* scratch) const {
    const Index k = c.channels, n = c.filters;
    float* products = scratch + tiles.size() * TileSize(k);
    ParallelFor(tiles.size(), 40.0f * k / kLanes, [&](Index begin, Index end) HWY_ATTR {
      for (Place place = Locate(tiles.begin + begin); begin < end; ++begin, Advance(place)) {
        ReadTile(place, scratch + begin * TileSize(k));
      }
    });
    const Product first = PackedProduct(scratch, TileSize(k), filter, products, TileSize(n),
                                        tiles.size(), RoundUp(n, kLanes), k);
    MultiplyAll(nullptr, first, kWinogradPlanes, [&](Index plane, Product& p) HWY_ATTR {
      p.a += plane * RowSize(k);
      p.b += plane * PackedSize(k, n);
      p.y += plane * RowSize(n);
    });
    ParallelFor(tiles.size(), 30.0f * n / kLanes, [&](Index begin, Index end) HWY_ATTR {
      for (Place place = Locate(tiles.begin + begin); begin < end; ++begin, Advance(place)) {
        WriteTile(place, products + begin * TileSize(n));
      }
    });
  }
};

}  // namespace

TFN_KERNEL(WinogradFilter) {
  const Index k = c.channels, n = c.filters, tap = k * n, plane = PackedSize(k, n);
  context.ParallelFor(k, 40.0f * n / kLanes, [&](Index begin, Index end) HWY_ATTR {
    // By panels, so that each of the matrices is written in order.
    for (Index panel = 0; panel < n; panel += kPanelWidth) {
      for (Index row = begin; row < end; ++row) {
        for (Index column = panel; column < std::min(n, panel + kPanelWidth); column += kLanes) {
          const float* from = context.Get<float>(c.filter) + row * n + column;
          float* to = context.Get<float>(c.packed) + PackedOffset(k, n, row, column);
          Four columns[3];
          TFN_UNROLL for (Index j = 0; j < 3; ++j, from += tap) {
            columns[j] = TransformFilter(hn::LoadU(df, from), hn::LoadU(df, from + 3 * tap),
                                         hn::LoadU(df, from + 6 * tap));
          }
          for (Index i = 0; i < kInputs; ++i, to += kInputs * plane) {
            StoreFour(TransformFilter(columns[0][i], columns[1][i], columns[2][i]), to, plane);
          }
        }
      }
    }
  });
}

TFN_KERNEL(Winograd) {
  const Job job{c, context.Get<float>(c.x), context.Get<float>(c.filter), context.Get<float>(c.y),
                Resolve(c, context)};
  const Index tiles = c.images * CeilDiv(c.out_h, kOutputs) * CeilDiv(c.out_w, kOutputs);
  const Index floats = TileSize(c.channels) + TileSize(c.filters);
  const float cost =
      kWinogradPlanes * PackedSize(c.channels, c.filters) / kMacsPerCycle + floats / 4;
  if (c.tiles > 0) {
    const Index blocks = CeilDiv(tiles, c.tiles);
    return context.InSteps(blocks, c.tiles * cost, [&](Index begin, Index end) HWY_ATTR {
      for (; begin < end; ++begin)
        job.Run(Part(tiles, blocks, begin), context.Get<float>(c.scratch));
    });
  }
  const Index most = std::min(kWinogradStackFloats / floats, 4 * kTileRows);
  context.InSteps(tiles, cost, [&](Index first, Index last) HWY_ATTR {
    const Index count = last - first;
    const Index blocks = std::min(count, RoundUp(CeilDiv(count, most), ThreadCount()));
    ParallelFor(blocks, count * cost / blocks, [&](Index begin, Index end) HWY_ATTR {
      HWY_ALIGN float scratch[kWinogradStackFloats];
      for (Index i = begin; i < end; ++i)
        job.Run(Parts({first, last}, blocks, {i, i + 1}), scratch);
    });
  });
}

TFN_SIMD_END
