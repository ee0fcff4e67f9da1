// Depthwise convolution and its gradients, with channels along the vectors.
#include "runtime/simd.h"

#include <cstring>

#include "dense/depthwise-inl.h"
#include "dense/tile-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr Index kPixels = 8;

// Sums kPixels pixels at once, so that each loaded column of x serves up to kTaps of them. With
// kTaps = 1 it serves any window, a tap at a time.
template <Index kTaps, Index kStride>
TFN_NOINLINE void Slide(const DepthwiseLine& line, const Finish& finish) {
  const Index channels = line.channels, column_step = line.pixel_step / kStride;
  const size_t row_size = line.row_size;
  const bool narrow = channels < kLanes;
  const Index y_step = narrow ? kLanes : line.y_step;
  HWY_ALIGN float spare[kPixels * kLanes];
  for (Index pixel = 0; pixel < line.pixels; pixel += kPixels) {
    const Index pixels = std::min(kPixels, line.pixels - pixel);
    const Index start = line.start + pixel * line.pixel_step;
    float* y = line.y + pixel * line.y_step;
    for (Index first = 0; first < channels; first += kLanes) {
      // The last vector overlaps the one before it.
      const Index channel = narrow ? 0 : std::min(first, channels - kLanes);
      VF sums[kPixels][1];
      TFN_UNROLL for (Index i = 0; i < kPixels; ++i) sums[i][0] = hn::Zero(df);

      const float* row = line.x + channel;
      const float* filter = line.filter + channel;
      for (Index left = line.rows; left > 0; --left, filter += line.filter_row_step) {
        for (Index tap = 0; tap < (kTaps > 1 ? 1 : line.taps); ++tap) {
          VF weights[kTaps];
          TFN_UNROLL for (Index t = 0; t < kTaps; ++t) {
            weights[t] = hn::LoadU(df, filter + (tap + t) * line.filter_tap_step);
          }
          Index at = start + tap * line.tap_step;
          TFN_UNROLL for (Index j = 0; j < (kPixels - 1) * kStride + kTaps; ++j) {
            if (HWY_LIKELY(static_cast<size_t>(at) < row_size)) {
              const VF v = hn::LoadU(df, row + at);
              TFN_UNROLL for (Index t = 0; t < kTaps; ++t) {
                const Index i = (j - t) / kStride;
                if (j < t || (j - t) % kStride != 0 || i >= kPixels) continue;
                sums[i][0] = hn::MulAdd(v, weights[t], sums[i][0]);
              }
            }
            at += column_step;
          }
        }
        row += line.row_step;
        if (row >= line.ring_end) row -= line.ring_size;
      }

      FinishTile(finish, channel, 0, 0, sums);
      float* to = narrow ? spare : y + channel;
      TFN_UNROLL for (Index i = 0; i < kPixels; ++i, to += y_step) {
        if (i == pixels) break;
        hn::StoreU(sums[i][0], df, to);
      }
    }
    if (narrow) CopyRows(spare, kLanes, y, line.y_step, pixels, channels);
  }
}

// Three taps across, whose weights stay in registers while the window glides along the line.
template <Index kRows, Index kStride>
TFN_NOINLINE void Glide(const DepthwiseLine& line, const Finish& given) {
  // A copy, which the compiler knows that no store changes.
  const Finish finish = given;
  // The pixels of a span stay in the first-level cache from one vector of channels to the next.
  const Index span = EvenBlock(line.pixels, 16, 1), step = line.tap_step, y_step = line.y_step;
  const size_t row_size = line.row_size;
  const float* rows[kRows] = {line.x};
  TFN_UNROLL for (Index r = 1; r < kRows; ++r) {
    rows[r] = rows[r - 1] + line.row_step;
    if (rows[r] >= line.ring_end) rows[r] -= line.ring_size;
  }
  const auto inside = hn::FirstN(df, std::min(line.channels, kLanes));
  for (Index pixel = 0; pixel < line.pixels; pixel += span) {
    for (Index first = 0; first < line.channels; first += kLanes) {
      const Index channel = std::max<Index>(std::min(first, line.channels - kLanes), 0);
      VF weights[kRows][3];
      TFN_UNROLL for (Index i = 0; i < kRows * 3; ++i) {
        weights[i / 3][i % 3] = hn::LoadU(df, line.filter + channel + i / 3 * line.filter_row_step +
                                                  i % 3 * line.filter_tap_step);
      }
      // The channel is less than a step, so it does not change which columns are inside.
      Index at = line.start + pixel * line.pixel_step + channel;
      // Adds the next column to each sum whose tap is given.
      const auto add = [&](VF* tap0, VF* tap1, VF* tap2) HWY_ATTR __attribute__((always_inline)) {
        if (HWY_LIKELY(static_cast<size_t>(at) < row_size)) {
          TFN_UNROLL for (Index r = 0; r < kRows; ++r) {
            const VF v = hn::LoadU(df, rows[r] + at);
            if (tap2) *tap2 = hn::MulAdd(v, weights[r][2], *tap2);
            if (tap1) *tap1 = hn::MulAdd(v, weights[r][1], *tap1);
            if (tap0) *tap0 = hn::MulAdd(v, weights[r][0], *tap0);
          }
        }
        at += step;
      };
      VF sum = hn::Zero(df), next = sum;
      add(&sum, nullptr, nullptr);
      if constexpr (kStride == 1) add(&next, &sum, nullptr);
      const VF low = hn::Set(df, finish.low), high = hn::Set(df, finish.high);
      float* y = line.y + pixel * y_step + channel;
      for (float* end = y + std::min(span, line.pixels - pixel) * y_step; y != end; y += y_step) {
        VF last = hn::Zero(df);
        if constexpr (kStride == 2) add(nullptr, &sum, nullptr);
        add(&last, kStride == 1 ? &next : nullptr, &sum);
        const VF finished = Limit(finish.Affine(sum, channel), low, high);
        if constexpr (kHasMasks) {
          hn::BlendedStore(finished, inside, df, y);
        } else {
          hn::StoreU(finished, df, y);
        }
        sum = kStride == 1 ? next : last, next = last;
      }
    }
  }
}

// The taps through which the gradient reaches one position of the input, in the order of the
// positions of the output that it comes from.
struct Sources {
  Index count, first, step, first_tap, tap_step;
};

Sources SourcesOf(Index position, Index size, Index stride, Index dilation) {
  Sources s{};
  for (Index tap = size - 1; tap >= 0; --tap) {
    if ((position - tap * dilation) % stride != 0) continue;
    const Index source = (position - tap * dilation) / stride;
    if (s.count == 0) s.first = source, s.first_tap = tap, s.step = 1;
    if (s.count++ == 1) s.step = source - s.first, s.tap_step = tap - s.first_tap;
  }
  return s;
}

// Pixels a stride apart share their taps, so each such phase is a convolution of stride 1.
void ConvolveTransposed(const Window& w, Index y, const float* dy, const float* filter, float* dx,
                        const Finish& finish) {
  const Index n = w.channels, row_size = w.out_w * n;
  const Sources down = SourcesOf(y + w.pad_h, w.size_h, w.stride_h, w.dilation_h);
  const Range rows = Inside(down.first, std::max<Index>(down.step, 1), down.count, w.out_h);
  for (Index phase = 0; phase < std::min(w.stride_w, w.in_w); ++phase) {
    const Sources across = SourcesOf(phase + w.pad_w, w.size_w, w.stride_w, w.dilation_w);
    const Index tap = (down.first_tap + rows.begin * down.tap_step) * w.size_w + across.first_tap;
    Convolve({.x = dy + (down.first + rows.begin * down.step) * row_size,
              .rows = rows.size(),
              .row_step = down.step * row_size,
              .row_size = row_size,
              .start = across.first * n,
              .pixel_step = n,
              .taps = across.count,
              .tap_step = across.step * n,
              .filter = filter + tap * n,
              .filter_row_step = down.tap_step * w.size_w * n,
              .filter_tap_step = across.tap_step * n,
              .y = dx + phase * n,
              .pixels = CeilDiv(w.in_w - phase, w.stride_w),
              .y_step = w.stride_w * n,
              .channels = n},
             finish);
  }
}

// sums[c] += the dot product of x and dy along `pixels`, for each channel.
void AddChannelDots(const float* x, Index x_step, const float* dy, Index pixels, Index channels,
                    float* sums) {
  for (Index channel = 0; channel < channels; channel += kLanes) {
    VF even = hn::LoadU(df, sums + channel), odd = hn::Zero(df);
    const float *a = x + channel, *b = dy + channel;
    Index left = pixels;
    for (; left >= 2; left -= 2, a += 2 * x_step, b += 2 * channels) {
      even = hn::MulAdd(hn::LoadU(df, a), hn::LoadU(df, b), even);
      odd = hn::MulAdd(hn::LoadU(df, a + x_step), hn::LoadU(df, b + channels), odd);
    }
    if (left > 0) even = hn::MulAdd(hn::LoadU(df, a), hn::LoadU(df, b), even);
    StoreUpTo(hn::Add(even, odd), sums + channel, channels - channel);
  }
}

}  // namespace

DepthwiseLine ForwardLine(const Window& w, Index y, const float* x, const float* filter,
                          float* to) {
  const Index channels = w.channels, top = y * w.stride_h - w.pad_h, row_size = w.in_w * channels;
  const Range rows = Inside(top, w.dilation_h, w.size_h, w.in_h);
  return {.x = x + (top + rows.begin * w.dilation_h) * row_size,
          .rows = rows.size(),
          .row_step = w.dilation_h * row_size,
          .row_size = row_size,
          .start = -w.pad_w * channels,
          .pixel_step = w.stride_w * channels,
          .taps = w.size_w,
          .tap_step = w.dilation_w * channels,
          .filter = filter + rows.begin * w.size_w * w.channels,
          .filter_row_step = Index{w.size_w} * w.channels,
          .filter_tap_step = w.channels,
          .y = to,
          .pixels = w.out_w,
          .y_step = channels,
          .channels = channels};
}

void Convolve(const DepthwiseLine& line, const Finish& finish) {
  auto slide = Slide<1, 1>;
  const bool glides = line.taps == 3 && (line.rows == 2 || line.rows == 3) &&
                      (kHasMasks || line.channels >= kLanes);
  if (line.pixel_step == line.tap_step) {
    if (glides) slide = line.rows == 3 ? Glide<3, 1> : Glide<2, 1>;
    if (line.taps == 5) slide = Slide<5, 1>;
  } else if (line.pixel_step == 2 * line.tap_step) {
    if (glides) slide = line.rows == 3 ? Glide<3, 2> : Glide<2, 2>;
    if (line.taps == 5) slide = Slide<5, 2>;
  }
  slide(line, finish);
  ApplyCurve(finish, line.y, line.y_step, line.pixels, line.channels);
}

TFN_KERNEL(Depthwise) {
  TFN_NARROW_IF(Depthwise, c.channels < 16);
  const Finish finish = Resolve(c, context);
  const float* filter = context.Get<float>(c.filter);
  const Index in_row = Index{c.in_w} * c.channels, out_row = Index{c.out_w} * c.channels;
  const float* x = context.Get<float>(c.x);
  float* y = context.Get<float>(c.y);
  const float cost = static_cast<float>(CeilDiv(c.channels, kLanes)) * Taps(c);
  if (c.transposed) {
    const auto convolve = [=, &c](Index begin, Index end) HWY_ATTR {
      for (Index line = begin; line < end; ++line) {
        ConvolveTransposed(c, line % c.in_h, x + line / c.in_h * c.out_h * out_row, filter,
                           y + line * in_row, finish);
      }
    };
    return context.ParallelFor(Index{c.images} * c.in_h, c.in_w * cost, convolve);
  }
  SharePixels(context, OutputLines(c), c.out_w, cost, [=, &c](Range lines, Range columns) HWY_ATTR {
    for (Index i = lines.begin; i < lines.end; ++i) {
      DepthwiseLine line = ForwardLine(c, i % c.out_h, x + i / c.out_h * c.in_h * in_row, filter,
                                       y + i * out_row + columns.begin * c.channels);
      line.start += columns.begin * line.pixel_step;
      line.pixels = columns.size();
      Convolve(line, finish);
    }
  });
}

TFN_KERNEL(DepthwiseFilterGrad) {
  const Index n = c.channels, size = Taps(c) * n, lines = OutputLines(c);
  float* partials = context.Get<float>(c.parts > 1 ? c.partials : c.y);
  const float cost = static_cast<float>(size) * c.out_w * lines / (c.parts * kLanes);
  context.ParallelFor(c.parts, cost, [&](Index begin, Index end) HWY_ATTR {
    std::memset(partials + begin * size, 0, (end - begin) * size * sizeof(float));
    for (Index part = begin; part < end; ++part) {
      const Range range = Part(lines, c.parts, part);
      for (Index line = range.begin; line < range.end; ++line) {
        const Line at = OutputLine(c, line);
        for (Index tap = 0; tap < Taps(c); ++tap) {
          const Index source = InputLine(c, at, 0, tap / c.size_w);
          if (source < 0) continue;
          const Index left = tap % c.size_w * c.dilation_w - c.pad_w;
          const Range span = Inside(left, c.stride_w, c.out_w, c.in_w);
          AddChannelDots(
              context.Get<float>(c.x) + (source * c.in_w + left + span.begin * c.stride_w) * n,
              c.stride_w * n, context.Get<float>(c.dy) + (line * c.out_w + span.begin) * n,
              span.size(), n, partials + part * size + tap * n);
        }
      }
    }
  });
  if (c.parts > 1) SumParts(context, partials, c.parts, size, context.Get<float>(c.y));
}

TFN_SIMD_END
