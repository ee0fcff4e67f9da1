// Expand, depthwise and project convolutions, a few lines at a time so that they stay in cache.
#include "runtime/simd.h"

#include "dense/depthwise-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr In kAbsent{.slot = -1};

Finish ExpandFinish(const BottleneckCommand& c, const Context& context) {
  return Resolve({c.expand_bias, c.expand_scales, c.expand_shifts, kAbsent, kAbsent, c.expand_low,
                  c.expand_high, c.expand_curve, c.expand_slopes},
                 context);
}

Finish FilterFinish(const BottleneckCommand& c, const Context& context) {
  return Resolve({c.filter_bias, c.filter_scales, c.filter_shifts, kAbsent, kAbsent, c.filter_low,
                  c.filter_high, c.filter_curve, c.filter_slopes},
                 context);
}

// Computes lines from `begin` on, and takes them from the range, until it or the image ends. A new
// call would expand the lines at its edge again, so this one claims what follows while it can.
void RunLines(const BottleneckCommand& c, const Context& context, Range& lines, Hand* hand) {
  const Index image = lines.begin / c.out_h;
  const Index n = c.channels, in_row = c.in_w * n, out_row = c.out_w * n;
  const float* x = context.Get<float>(c.x) + image * c.in_h * c.in_w * c.in_channels;
  const Finish expanded = ExpandFinish(c, context), filtered = FilterFinish(c, context);
  alignas(64) float ring[kBottleneckStackFloats + kLanes];
  const Index ring_size = c.ring * in_row;

  // Input line i lies in line i % c.ring of the ring.
  Index next = 0;
  for (Index top = lines.begin % c.out_h, rows; top < c.out_h; top += rows, lines.begin += rows) {
    if (lines.size() < c.band) lines.end = Extend(hand, lines.end);
    rows = std::min<Index>({c.band, lines.size(), c.out_h - top});
    if (rows == 0) return;
    const Index last = (top + rows - 1) * c.stride_h + (c.size_h - 1) * c.dilation_h - c.pad_h;
    const Index end = c.expand ? std::min<Index>(last + 1, c.in_h) : 0;
    next = std::max(next, top * c.stride_h - c.pad_h);
    while (next < end) {
      const Index count = std::min(end - next, c.ring - next % c.ring);
      Product p = PackedProduct(x + next * c.in_w * c.in_channels, c.in_channels,
                                context.Get<float>(c.expand), ring + next % c.ring * in_row, n,
                                count * c.in_w, n, c.in_channels);
      p.finish = expanded;
      p.piece = PieceOf(p.k);
      Multiply(p, MultiplyBlock);
      next += count;
    }

    const Index offset = (image * c.out_h + top) * c.out_w * c.out_channels;
    float* y = context.Get<float>(c.y) + offset;
    float* band = c.project ? ring + ring_size : y;
    for (Index i = 0; i < rows; ++i) {
      DepthwiseLine line =
          ForwardLine(c, top + i, x, context.Get<float>(c.filter), band + i * out_row);
      if (c.expand) {
        line.x = ring + (line.x - x) % ring_size;
        line.ring_end = ring + ring_size;
        line.ring_size = ring_size;
      }
      Convolve(line, filtered);
    }

    if (!c.project) continue;
    Product p = PackedProduct(band, n, context.Get<float>(c.project), y, c.out_channels,
                              rows * c.out_w, c.out_channels, n);
    p.finish = Resolve(c, context).At(0, offset);
    p.piece = PieceOf(n);
    Multiply(p, MultiplyBlock);
  }
}

}  // namespace

TFN_KERNEL(Bottleneck) {
  // A depthwise tap takes about as long as two terms of a product.
  const float expanding = c.expand ? c.in_channels * c.stride_h * c.stride_w : 0;
  const float terms = expanding + 2 * Taps(c) + (c.project ? c.out_channels : 0);
  const float cost = terms * c.out_w * c.channels / kMacsPerCycle;
  context.ParallelFor(OutputLines(c), cost, [&](Index begin, Index end, Hand* hand) HWY_ATTR {
    for (Range lines{begin, end}; lines.size() > 0;) RunLines(c, context, lines, hand);
  });
}

TFN_SIMD_END
