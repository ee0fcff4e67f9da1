// Max and average pooling of float32, and their gradients. Windows here have no dilation.
#include "runtime/simd.h"

#include <cfloat>
#include <cstring>
#include <utility>

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// The part of one window that lies inside the image.
struct Box {
  Index offset, depth, height, width;
  Index count() const { return depth * height * width; }
};

// Calls `visit(offset)` for each pixel of the box.
template <typename Visit>
TFN_INLINE void ForEachPixel(const Window& w, const Box& box, Index channel, const Visit& visit) {
  const Index n = w.channels, row = w.in_w * n, plane = w.in_h * row;
  for (Index z = 0, corner = box.offset + channel; z < box.depth; ++z, corner += plane) {
    for (Index y = 0, start = corner; y < box.height; ++y, start += row) {
      for (Index x = 0, at = start; x < box.width; ++x, at += n) visit(at);
    }
  }
}

// Calls `visit(box, pixels, offset in the output)` for each run of neighbouring pixels of the
// output whose boxes have one shape.
template <typename Visit>
TFN_INLINE void ForEachRun(const Window& w, Range lines, Range columns, const Visit& visit) {
  const Range whole = Inside(-w.pad_w, w.stride_w, w.out_w, w.in_w - w.size_w + 1);
  for (Index line = lines.begin; line < lines.end; ++line) {
    const Line at = OutputLine(w, line);
    const Range deep = Inside(at.z, 1, w.size_d, w.in_d), down = Inside(at.y, 1, w.size_h, w.in_h);
    const Index first = InputLine(w, at, deep.begin, down.begin) * w.in_w;
    for (Index x = columns.begin, pixels; x < columns.end; x += pixels) {
      pixels = x >= whole.begin && x < whole.end ? std::min(whole.end, columns.end) - x : 1;
      const Index left = x * w.stride_w - w.pad_w;
      const Range across = Inside(left, 1, w.size_w, w.in_w);
      const Index corner = (first + left + across.begin) * w.channels;
      visit(Box{corner, deep.size(), down.size(), across.size()}, pixels,
            (line * w.out_w + x) * w.channels);
    }
  }
}

// Takes kCount vectors at a time, which share the loop over the box: neighbouring channels if
// kAcrossChannels, and otherwise neighbouring pixels. The last group overlaps the one before it.
template <bool kAverages, Index kCount, bool kAcrossChannels>
TFN_NOINLINE void PoolRun(const Window& w, const Box& box, Index pixels, bool has_zeros,
                          const float* x, float* y) {
  const Index n = w.channels, step = w.stride_w * n, row = w.in_w * n, plane = w.in_h * row;
  const Index span = kAcrossChannels ? kCount * kLanes : kLanes,
              group = kAcrossChannels ? 1 : kCount;
  const Index from_step = kAcrossChannels ? kLanes : step, to_step = kAcrossChannels ? kLanes : n;
  const Index width = box.width * n, height = box.height * row, depth = box.count() ? box.depth : 0;
  const VF start = hn::Set(df, kAverages || has_zeros ? 0 : -FLT_MAX);
  const VF count = hn::Set(df, static_cast<float>(has_zeros ? Taps(w) : box.count()));
  for (Index next = 0; next < pixels; next += group) {
    const Index pixel = std::min(next, pixels - group);
    for (Index first = 0; first < n; first += span) {
      const Index channel = std::max<Index>(std::min(first, n - span), 0);
      VF v[kCount];
      TFN_UNROLL for (Index i = 0; i < kCount; ++i) v[i] = start;
      const float* corner = x + box.offset + pixel * step + channel;
      for (Index z = depth; z > 0; --z, corner += plane) {
        const float* line = corner;
        do {
          const float* from = line;
          do {
            TFN_UNROLL for (Index i = 0; i < kCount; ++i) {
              const VF value = hn::LoadU(df, from + i * from_step);
              v[i] = kAverages ? hn::Add(value, v[i]) : hn::Max(value, v[i]);
            }
          } while ((from += n) != line + width);
        } while ((line += row) != corner + height);
      }
      float* to = y + pixel * n + channel;
      TFN_UNROLL for (Index i = 0; i < kCount; ++i) {
        StoreUpTo(kAverages ? hn::Div(v[i], count) : v[i], to + i * to_step,
                  kAcrossChannels ? kLanes : n);
      }
    }
  }
}

// The commonest box, with no loop over it. For channels that fill whole pairs of vectors.
TFN_NOINLINE void MaxOfThreeByThree(const Window& w, const Box& box, Index pixels, bool,
                                    const float* x, float* y) {
  const Index n = w.channels, row = w.in_w * n, skip = (w.stride_w - 1) * n;
  const VF start = hn::Set(df, -FLT_MAX);
  for (x += box.offset; pixels > 0; --pixels, x += skip) {
    for (const float* end = y + n; y < end; x += 2 * kLanes, y += 2 * kLanes) {
      TFN_UNROLL for (Index i = 0; i < 2 * kLanes; i += kLanes) {
        VF v = start;
        TFN_UNROLL for (Index tap = 0; tap < 9; ++tap) {
          v = hn::Max(hn::LoadU(df, x + tap / 3 * row + tap % 3 * n + i), v);
        }
        hn::StoreU(v, df, y + i);
      }
    }
  }
}

template <bool kAverages>
TFN_INLINE auto PoolRunFor(const Window& w, const Box& box, Index pixels) {
  const Index channels = w.channels;
  if (!kAverages && Taps(w) == 9 && box.height == 3 && box.width == 3 && box.depth == 1 &&
      channels % (2 * kLanes) == 0) {
    return MaxOfThreeByThree;
  }
  if (channels >= 4 * kLanes) return PoolRun<kAverages, 4, true>;
  return pixels >= 4 ? PoolRun<kAverages, 4, false> : PoolRun<kAverages, 1, false>;
}

// The first of the largest takes all of the gradient.
TFN_INLINE VF TakeIfLargest(VF v, VF largest, VF& gradient) {
  const auto wins = hn::Or(hn::Eq(v, largest), hn::IsNaN(largest));
  return hn::IfThenElseZero(wins, std::exchange(gradient, hn::IfThenZeroElse(wins, gradient)));
}

// The gradient of one line of a max pool whose two-by-two boxes tile their rows.
TFN_NOINLINE void SpreadOverTwoByTwo(const Window& w, const float* x, const float* dy, float* dx) {
  const Index n = w.channels, row = w.in_w * n, places[] = {0, n, row, row + n};
  for (Index pixel = w.out_w; pixel > 0; --pixel, x += 2 * n, dx += 2 * n, dy += n) {
    for (Index channel = 0; channel < n; channel += kLanes) {
      VF v[4], gradient = hn::LoadU(df, dy + channel);
      TFN_UNROLL for (Index i = 0; i < 4; ++i) v[i] = hn::LoadU(df, x + places[i] + channel);
      VF largest = v[0];
      TFN_UNROLL for (Index i = 1; i < 4; ++i) largest =
          hn::IfThenElse(hn::Gt(v[i], largest), v[i], largest);
      TFN_UNROLL for (Index i = 0; i < 4; ++i) {
        StoreUpTo(TakeIfLargest(v[i], largest, gradient), dx + places[i] + channel, n - channel);
      }
    }
  }
}

}  // namespace

TFN_KERNEL(Pool) {
  TFN_NARROW_IF(Pool, c.channels < 16);
  const float cost = static_cast<float>(CeilDiv(c.channels, kLanes)) * Taps(c);
  SharePixels(context, OutputLines(c), c.out_w, cost, [&](Range lines, Range columns) HWY_ATTR {
    ForEachRun(c, lines, columns, [&](const Box& box, Index pixels, Index offset) HWY_ATTR {
      (c.average ? PoolRunFor<true>(c, box, pixels) : PoolRunFor<false>(c, box, pixels))(
          c, box, pixels, c.pads_with_zero && box.count() < Taps(c), context.Get<float>(c.x),
          context.Get<float>(c.y) + offset);
    });
  });
}

TFN_KERNEL(PoolGrad) {
  TFN_NARROW_IF(PoolGrad, c.channels < 16);
  const float *x = context.Get<float>(c.x), *dy = context.Get<float>(c.dy);
  float* dx = context.Get<float>(c.dx);
  const Window w = c;
  const Index n = w.channels, lines = Index{w.out_d} * w.out_h;
  const Index image = Index{w.in_d} * w.in_h * w.in_w * n;
  const float cost = 5.0f * lines * w.out_w * CeilDiv(n, kLanes) * Taps(w);
  const bool halves = x && c.tie_width == 0 && w.in_d == 1 && Taps(w) == 4 && w.size_h == 2 &&
                      w.size_w == 2 && w.stride_h == 2 && w.stride_w == 2 && w.pad_h == 0 &&
                      w.pad_w == 0 && w.out_h == w.in_h / 2 && w.out_w == w.in_w / 2;
  context.ParallelFor(w.images, cost, [&](Index begin, Index end) HWY_ATTR {
    for (Index i = begin; i < end; ++i) {
      if (!halves || (w.in_h | w.in_w) % 2) std::memset(dx + i * image, 0, image * sizeof(float));
      for (Index line = 0; halves && line < lines; ++line) {
        const Index at = i * image + 2 * line * w.in_w * n;
        SpreadOverTwoByTwo(w, x + at, dy + (i * lines + line) * w.out_w * n, dx + at);
      }
      if (halves) continue;
      const Range own{i * lines, (i + 1) * lines};
      ForEachRun(w, own, {0, w.out_w}, [&](Box box, Index pixels, Index offset) HWY_ATTR {
        for (; pixels > 0; --pixels, offset += n, box.offset += w.stride_w * n)
          for (Index channel = 0; channel < n; channel += kLanes) {
            VF gradient = hn::LoadU(df, dy + offset + channel);
            // As in TensorFlow, a NaN wins only if it comes first.
            VF largest = x ? hn::LoadU(df, x + box.offset + channel) : gradient;
            if (x)
              ForEachPixel(w, box, channel, [&](Index at) HWY_ATTR {
                const VF v = hn::LoadU(df, x + at);
                largest = hn::IfThenElse(hn::Gt(v, largest), v, largest);
              });
            if (!x) gradient = hn::Div(gradient, hn::Set(df, static_cast<float>(box.count())));
            ForEachPixel(w, box, channel, [&](Index at) HWY_ATTR {
              VF share = gradient;
              if (x && c.tie_width > 0) {
                const VF distance = hn::Sub(largest, hn::LoadU(df, x + at));
                share = hn::IfThenElseZero(hn::Lt(distance, hn::Set(df, c.tie_width)), gradient);
              } else if (x) {
                share = TakeIfLargest(hn::LoadU(df, x + at), largest, gradient);
              }
              StoreUpTo(hn::Add(hn::LoadU(df, dx + at), share), dx + at, n - channel);
            });
          }
      });
    }
  });
}

TFN_SIMD_END
