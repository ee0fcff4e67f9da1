// Max and average pooling of float32, and their gradients. Windows here have no dilation.
#include "runtime/simd.h"

#include <cfloat>
#include <cstring>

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

// Calls `visit(box, offset in the output)` for each pixel of some lines of the output.
template <typename Visit>
TFN_INLINE void ForEachBox(const Window& w, Index begin, Index end, const Visit& visit) {
  for (Index line = begin, offset = begin * w.out_w * w.channels; line < end; ++line) {
    const Line at = OutputLine(w, line);
    const Range deep = Inside(at.z, 1, w.size_d, w.in_d), down = Inside(at.y, 1, w.size_h, w.in_h);
    const Index first = InputLine(w, at, deep.begin, down.begin) * w.in_w;
    for (Index x = 0; x < w.out_w; ++x, offset += w.channels) {
      const Index left = x * w.stride_w - w.pad_w;
      const Range across = Inside(left, 1, w.size_w, w.in_w);
      const Index corner = (first + left + across.begin) * w.channels;
      visit(Box{corner, deep.size(), down.size(), across.size()}, offset);
    }
  }
}

TFN_INLINE VF Largest(const Window& w, const Box& box, const float* x, Index channel, VF largest) {
  ForEachPixel(w, box, channel,
               [&](Index at) HWY_ATTR { largest = hn::Max(hn::LoadU(df, x + at), largest); });
  return largest;
}

}  // namespace

TFN_KERNEL(Pool) {
  const float* x = context.Get<float>(c.x);
  float* y = context.Get<float>(c.y);
  const Window w = c;
  const Index n = w.channels, taps = Taps(w);
  const float cost = 2.0f * w.out_w * CeilDiv(n, kLanes) * taps;
  ParallelFor(OutputLines(w), cost, [&](Index begin, Index end) HWY_ATTR {
    // A vector may spill into later pixels of this range, which are written afterwards.
    const Index limit = end * w.out_w * n;
    ForEachBox(w, begin, end, [&](const Box& box, Index offset) HWY_ATTR {
      const bool has_zeros = c.pads_with_zero && box.count() < taps;
      for (Index channel = 0; channel < n; channel += kLanes) {
        VF v = hn::Zero(df);
        if (c.average) {
          ForEachPixel(w, box, channel,
                       [&](Index at) HWY_ATTR { v = hn::Add(v, hn::LoadU(df, x + at)); });
          v = hn::Div(v, hn::Set(df, static_cast<float>(has_zeros ? taps : box.count())));
        } else {
          v = Largest(w, box, x, channel, hn::Set(df, has_zeros ? 0 : -FLT_MAX));
        }
        StoreUpTo(v, y + offset + channel, limit - offset - channel);
      }
    });
  });
}

TFN_KERNEL(PoolGrad) {
  const float *x = context.Get<float>(c.x), *dy = context.Get<float>(c.dy);
  float* dx = context.Get<float>(c.dx);
  const Window w = c;
  const Index n = w.channels, lines = Index{w.out_d} * w.out_h;
  const Index image = Index{w.in_d} * w.in_h * w.in_w * n;
  const float cost = 5.0f * lines * w.out_w * CeilDiv(n, kLanes) * Taps(w);
  ParallelFor(w.images, cost, [&](Index begin, Index end) HWY_ATTR {
    for (Index i = begin; i < end; ++i) {
      std::memset(dx + i * image, 0, image * sizeof(float));
      ForEachBox(w, i * lines, (i + 1) * lines, [&](const Box& box, Index offset) HWY_ATTR {
        for (Index channel = 0; channel < n; channel += kLanes) {
          VF gradient = hn::LoadU(df, dy + offset + channel);
          const VF largest = x ? Largest(w, box, x, channel, hn::Set(df, -INFINITY)) : gradient;
          if (!x) gradient = hn::Div(gradient, hn::Set(df, static_cast<float>(box.count())));
          ForEachPixel(w, box, channel, [&](Index at) HWY_ATTR {
            VF share = gradient;
            if (x && c.tie_width > 0) {
              const VF distance = hn::Sub(largest, hn::LoadU(df, x + at));
              share = hn::IfThenElseZero(hn::Lt(distance, hn::Set(df, c.tie_width)), gradient);
            } else if (x) {
              const auto wins = hn::Eq(hn::LoadU(df, x + at), largest);
              share = hn::IfThenElseZero(wins, gradient);
              gradient = hn::IfThenZeroElse(wins, gradient);
            }
            StoreUpTo(hn::Add(hn::LoadU(df, dx + at), share), dx + at, n - channel);
          });
        }
      });
    }
  });
}

TFN_SIMD_END
