// Depthwise convolution of levels. The lines under a window are interleaved, so that each lane
// holds one channel of four of them, and one dot product takes a column of the window.
#include "runtime/simd.h"

#include "dense/window.h"
#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

// One panel of channels along one line. A step of 0 stands for a line of padding.
struct Lines {
  const uint8_t* at[kQuad];
  Index step[kQuad];
};

// With three lines the fourth byte is junk, whose weight is 0.
template <Dot kDot, Index kLines>
TFN_NOINLINE void InterleaveLines(Lines lines, Index pixels, SumRow* to) {
  for (; pixels > 0; --pixels, ++to) {
    VB rows[kQuad];
    TFN_UNROLL for (Index i = 0; i < kLines; ++i) {
      rows[i] = hn::BitCast(d8, ForDot<kDot>(LoadQuads(lines.at[i])));
      lines.at[i] += lines.step[i];
    }
    rows[kQuad - 1] = rows[kLines - 1];
    VI quads[kQuad];
    Interleave(rows, quads);
    TFN_UNROLL for (Index j = 0; j < kQuad; ++j) hn::Store(quads[j], d32, *to + j * kLanes);
  }
}

// Adds kTaps dot products to `from` for one vector of channels, with their weights in registers.
template <Dot kDot, Index kTaps, bool kIsFirst>
TFN_NOINLINE void AddTaps(const int32_t* quads, const Index* taps, Index step,
                          const int32_t* weights, Index weight_step, const int32_t* start,
                          Index pixels, int32_t* to) {
  VI factors[kTaps];
  Index places[kTaps];
  TFN_UNROLL for (Index t = 0; t < kTaps; ++t) {
    factors[t] = hn::LoadU(d32, weights + t * weight_step);
    places[t] = taps[t];
  }
  const VI first = hn::LoadU(d32, start);
  for (; pixels > 0; --pixels, quads += step, to += kLevelLanes) {
    VI sum = kIsFirst ? first : hn::Load(d32, to);
    TFN_UNROLL for (Index t = 0; t < kTaps; ++t) {
      sum = AddQuads<kDot>(sum, hn::Load(d32, quads + places[t]), factors[t]);
    }
    hn::Store(sum, d32, to);
  }
}

template <Dot kDot>
void DepthwiseLines(const IntegerDepthwiseCommand& c, Context& context, Index begin, Index end) {
  const Index n = c.channels, groups = CeilDiv(c.size_h, kQuad);
  const Index window = (c.size_w - 1) * c.dilation_w + 1, tap_count = c.parts * c.size_w * groups;
  const Index most = std::min((kMostWindowQuads / groups - window) / c.stride_w + 1, kSumRows + 8);
  const Index chunk = CeilDiv(c.out_w, CeilDiv(c.out_w, most));
  const Index span = (chunk - 1) * c.stride_w + window;
  const Index element = c.y_is_levels ? 1 : sizeof(float);

  alignas(64) SumRow quads[kMostWindowQuads], sums[kSumRows + 8];
  alignas(64) uint8_t zeros[kLevelLanes];
  hn::Store(hn::Set(d8, c.x_zero), d8, zeros);
  const VI padding = ForDot<kDot>(LoadQuads(zeros));
  Index taps[2 * kMostWindowQuads];
  for (Index t = 0; t < tap_count; ++t) {
    taps[t] = (t % groups * span + t / groups % c.size_w * c.dilation_w) * kLevelLanes;
  }
  const auto interleave = c.size_h <= 3 ? InterleaveLines<kDot, 3> : InterleaveLines<kDot, 4>;

  for (Index line = begin; line < end; ++line) {
    const Line at = OutputLine(c, line);
    for (Index first = 0; first < c.out_w; first += chunk) {
      const Index pixels = std::min(chunk, c.out_w - first), left = first * c.stride_w - c.pad_w;
      const Index used = (pixels - 1) * c.stride_w + window;
      const Range inside = Inside(left, 1, used, c.in_w);
      Lines lines[kMostWindowQuads / kQuad];
      for (Index group = 0; group < groups; ++group) {
        for (Index i = 0; i < kQuad; ++i) {
          const Index row = group * kQuad + i,
                      source = row < c.size_h ? InputLine(c, at, 0, row) : -1;
          lines[group].step[i] = source < 0 ? 0 : n;
          lines[group].at[i] =
              source < 0 ? zeros : context.Get(c.x) + (source * c.in_w + left + inside.begin) * n;
        }
        const auto pad = [&](Index from, Index to) HWY_ATTR {
          for (Index i = from * kQuad; i < to * kQuad; ++i) {
            hn::Store(padding, d32, quads[group * span] + i * kLanes);
          }
        };
        pad(0, inside.begin);
        pad(inside.end, used);
      }

      for (Index channel = 0; channel < n; channel += kLevelLanes) {
        for (Index group = 0; group < groups; ++group) {
          Lines& own = lines[group];
          interleave(own, inside.size(), quads + group * span + inside.begin);
          TFN_UNROLL for (Index i = 0; i < kQuad; ++i) own.at[i] += own.step[i] ? kLevelLanes : 0;
        }
        const Index vectors = PanelVectors(n, channel), weight_step = vectors * kLanes;
        const Columns* columns = context.Get<Columns>(c.columns) + channel / kLanes;
        for (Index j = 0; j < vectors; ++j) {
          const int32_t* weights =
              context.Get<int32_t>(c.weights) + channel * tap_count + j * kLanes;
          for (Index t = 0; t < tap_count;) {
            const Index left_over = tap_count - t;
            const Index count = left_over == 6 || left_over < 5 ? (left_over < 3 ? 1 : 3) : 5;
            const auto add = t == 0 ? (count == 3   ? AddTaps<kDot, 3, true>
                                       : count == 5 ? AddTaps<kDot, 5, true>
                                                    : AddTaps<kDot, 1, true>)
                                    : (count == 3   ? AddTaps<kDot, 3, false>
                                       : count == 5 ? AddTaps<kDot, 5, false>
                                                    : AddTaps<kDot, 1, false>);
            add(quads[0] + j * kLanes, taps + t, c.stride_w * kLevelLanes,
                weights + t * weight_step, weight_step, columns[j].start, pixels,
                sums[0] + j * kLanes);
            t += count;
          }
        }
        const Index offset = (line * c.out_w + first) * n + channel;
        FinisherFor(c.y_is_levels, vectors)(sums, pixels,
                                            {.columns = columns,
                                             .width = std::min(n - channel, kLevelLanes),
                                             .y = context.Get(c.y) + offset * element,
                                             .stride = n,
                                             .low = c.low,
                                             .high = c.high});
      }
    }
  }
}

}  // namespace

TFN_KERNEL(IntegerDepthwise) {
  const auto convolve = WithBestDot([]<Dot kDot>() { return &DepthwiseLines<kDot>; });
  const float cost = static_cast<float>(c.out_w) * CeilDiv(c.channels, kLanes) * (Taps(c) + 3) / 3;
  context.ParallelFor(OutputLines(c), cost,
                      [&](Index begin, Index end) { convolve(c, context, begin, end); });
}

TFN_SIMD_END
