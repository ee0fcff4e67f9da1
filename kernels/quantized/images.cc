// Padding and pooling of levels.
#include "runtime/simd.h"

#include <cstring>

#include "dense/window.h"
#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

TFN_INLINE void Fill(VB level, uint8_t* to, Index count) {
  for (Index i = 0; i < count; i += kLevelLanes) StoreLevels(level, to + i, count - i);
}

// One pixel of a 2-D pool, whose window has `height` by `width` pixels inside the image.
template <bool kAverages>
TFN_INLINE void PoolPixel(const PoolLevelsCommand& c, const uint8_t* x, Index height, Index width,
                          uint8_t* y) {
  const Index n = c.channels, row = c.in_w * n, count = height * width;
  const bool has_zeros = c.pads_with_zero && count < Taps(c);
  const auto for_each = [&](Index channel, const auto& visit) HWY_ATTR {
    for (Index i = 0; i < height; ++i) {
      const uint8_t* from = x + i * row + channel;
      for (Index j = 0; j < width; ++j, from += n) visit(from);
    }
  };
  for (Index channel = 0; channel < n; channel += kLevelLanes) {
    VB result = hn::Set(d8, has_zeros ? c.zero : 0);
    if constexpr (kAverages) {
      VI sums[kQuad];
      TFN_UNROLL for (Index j = 0; j < kQuad; ++j) sums[j] = hn::Set(d32, -c.zero * count);
      for_each(channel, [&](const uint8_t* from) HWY_ATTR {
        TFN_UNROLL for (Index j = 0; j < kQuad; ++j) {
          const auto levels = hn::LoadU(hn::Rebind<uint8_t, DF>(), from + j * kLanes);
          sums[j] = hn::Add(sums[j], hn::PromoteTo(d32, levels));
        }
      });
      const VF scale = hn::Set(df, c.scale), divisor = hn::Set(df, has_zeros ? Taps(c) : count);
      TFN_UNROLL for (Index j = 0; j < kQuad; ++j) {
        const VF steps = hn::Round(hn::Mul(hn::Div(hn::ConvertTo(df, sums[j]), divisor), scale));
        sums[j] = Truncate(hn::Min(hn::Add(steps, hn::Set(df, c.y_zero)), hn::Set(df, 255)));
      }
      result = Narrow(sums);
    } else {
      for_each(channel, [&](const uint8_t* from)
                            HWY_ATTR { result = hn::Max(result, hn::LoadU(d8, from)); });
    }
    StoreLevels(result, y + channel, n - channel);
  }
}

}  // namespace

TFN_KERNEL(PadImages) {
  const Index n = c.channels, length = c.out_w * n;
  const Range inside = Inside(-c.pad_w, 1, c.out_w, c.in_w);
  const RowRange* ranges = context.Get<RowRange>(c.ranges);
  context.ParallelFor(
      OutputLines(c), 30.0f + length / kLanes, [&](Index begin, Index end) HWY_ATTR {
        for (Index line = begin; line < end; ++line) {
          const Line at = OutputLine(c, line);
          const Index source = InputLine(c, at, 0, 0);
          const VB zero =
              hn::Set(d8, ranges ? static_cast<uint8_t>(ranges[at.image].zero) : c.zero);
          uint8_t* y = context.Get(c.y) + line * length;
          if (source < 0) {
            Fill(zero, y, length);
            continue;
          }
          Fill(zero, y, inside.begin * n);
          const uint8_t* x = context.Get(c.x) + (source * c.in_w + inside.begin - c.pad_w) * n;
          std::memcpy(y + inside.begin * n, x, inside.size() * n);
          Fill(zero, y + inside.end * n, length - inside.end * n);
        }
      });
}

TFN_KERNEL(PoolLevels) {
  const Index n = c.channels;
  const float cost = (Taps(c) + 4.0f) * c.out_w * CeilDiv(n, c.average ? kLanes : kLevelLanes);
  context.ParallelFor(OutputLines(c), cost, [&](Index begin, Index end) HWY_ATTR {
    for (Index line = begin; line < end; ++line) {
      const Line at = OutputLine(c, line);
      const Range down = Inside(at.y, 1, c.size_h, c.in_h);
      const uint8_t* x = context.Get(c.x) + InputLine(c, at, 0, down.begin) * c.in_w * n;
      uint8_t* y = context.Get(c.y) + line * c.out_w * n;
      for (Index pixel = 0, left = -c.pad_w; pixel < c.out_w; ++pixel, left += c.stride_w, y += n) {
        const Range across = Inside(left, 1, c.size_w, c.in_w);
        const uint8_t* corner = x + (left + across.begin) * n;
        if (c.average) {
          PoolPixel<true>(c, corner, down.size(), across.size(), y);
        } else {
          PoolPixel<false>(c, corner, down.size(), across.size(), y);
        }
      }
    }
  });
}

TFN_SIMD_END
