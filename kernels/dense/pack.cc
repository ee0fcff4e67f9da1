// The copies that bring a product's operands into the order its tiles read them.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

void PackRows(const float* b, Index stride_k, Index k, Index n, float* packed) {
  // A few rows at a time, so that both the reads and the writes are in runs.
  constexpr Index kRun = 8;
  for (Index first = 0; first < k; first += kRun) {
    const Index rows = std::min(kRun, k - first);
    Index column = 0;
    for (; column + kPanelWidth <= n; column += kPanelWidth) {
      const float* from = b + first * stride_k + column;
      float* to = packed + column * k + first * kPanelWidth;
      for (Index i = 0; i < rows; ++i, from += stride_k, to += kPanelWidth) {
        TFN_UNROLL for (Index j = 0; j < kPanelWidth; j += kLanes) {
          hn::StoreU(hn::LoadU(df, from + j), df, to + j);
        }
      }
    }
    if (const Index width = RoundUp(n - column, kLanes)) {
      CopyRows(b + first * stride_k + column, stride_k, packed + column * k + first * width, width,
               rows, width);
    }
  }
}

// Packs four columns. Those past the edge repeat the last.
void PackColumns(const float* b, Index stride_k, Index stride_n, Index k, Index last, float* to,
                 Index width) {
  const hn::FixedTag<float, 4> d;
  const float* from[4];
  TFN_UNROLL for (Index j = 0; j < 4; ++j) from[j] = b + std::min(j, last) * stride_n;
  Index i = 0;
  for (; stride_k == 1 && i + 4 <= k; i += 4, to += 4 * width) {
    const auto c0 = hn::LoadU(d, from[0] + i), c1 = hn::LoadU(d, from[1] + i);
    const auto c2 = hn::LoadU(d, from[2] + i), c3 = hn::LoadU(d, from[3] + i);
    const auto low02 = hn::InterleaveLower(d, c0, c2), high02 = hn::InterleaveUpper(d, c0, c2);
    const auto low13 = hn::InterleaveLower(d, c1, c3), high13 = hn::InterleaveUpper(d, c1, c3);
    hn::StoreU(hn::InterleaveLower(d, low02, low13), d, to);
    hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, to + width);
    hn::StoreU(hn::InterleaveLower(d, high02, high13), d, to + 2 * width);
    hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, to + 3 * width);
  }
  for (; i < k; ++i, to += width) {
    TFN_UNROLL for (Index j = 0; j < 4; ++j) to[j] = from[j][i * stride_k];
  }
}

// These two write whole vectors, so up to a vector too much.
TFN_INLINE void CopyOver(const float* from, float* to, Index count) {
  for (Index i = 0; i < count; i += kLanes) hn::StoreU(hn::LoadU(df, from + i), df, to + i);
}

TFN_INLINE void ZeroOver(float* to, Index count) {
  if (count <= kLanes) return hn::StoreU(hn::Zero(df), df, to);
  for (Index i = 0; i < count; i += kLanes) hn::StoreU(hn::Zero(df), df, to + i);
}

}  // namespace

TFN_NOINLINE void GatherRuns(const float* row, Index limit, Index at, Index step, Index count,
                             Index pixels, float* to, Index to_stride) {
  for (; pixels > 0; --pixels, at += step, to += to_stride) {
    if (HWY_LIKELY(at >= 0 && at + count <= limit)) {
      hn::StoreU(hn::LoadU(df, row + at), df, to);
      CopyOver(row + at + kLanes, to + kLanes, count - kLanes);
      continue;
    }
    const Index begin = std::clamp<Index>(-at, 0, count);
    const Index end = std::clamp<Index>(limit - at, begin, count);
    ZeroOver(to, begin);
    CopyOver(row + at + begin, to + begin, end - begin);
    ZeroOver(to + end, count - end);
  }
}

TFN_NOINLINE void CopyRows(const float* from, Index from_stride, float* to, Index to_stride,
                           Index rows, Index columns) {
  const Index whole = columns & -kLanes;
  for (; rows > 0; --rows, from += from_stride, to += to_stride) {
    CopyOver(from, to, whole);
    if (whole < columns) hn::StoreN(hn::LoadU(df, from + whole), df, to + whole, columns - whole);
  }
}

void Pack(const float* b, Index stride_k, Index stride_n, Index k, Index n, float* packed) {
  if (stride_n == 1) return PackRows(b, stride_k, k, n, packed);
  for (Index first = 0; first < n; first += kPanelWidth) {
    const Index width = std::min(kPanelWidth, RoundUp(n - first, kLanes));
    for (Index j = 0; j < width; j += 4) {
      const Index column = std::min(first + j, n - 1);
      PackColumns(b + column * stride_n, stride_k, stride_n, k, n - 1 - column,
                  packed + first * k + j, width);
    }
  }
}

void GatherPatches(const Product& p, Index pixels, Index count, float* to, Index to_stride) {
  const Window& w = *p.window;
  const Index pixel = p.first_pixel, first = p.first_tap;
  // The taps of one row of the window are a single run, unless something lies between them.
  const bool merged = w.dilation_w == 1 && p.patch_channels == w.channels;
  const Index run = p.patch_channels * (merged ? w.size_w : 1);
  const Index runs_per_row = merged ? 1 : w.size_w;
  const Index row_size = Index{w.in_w} * w.channels, first_run = first / run;

  Index x = pixel % w.out_w;
  for (Index line = pixel / w.out_w; pixels > 0; ++line, x = 0) {
    const Index span = std::min<Index>(pixels, w.out_w - x);
    const Line at = OutputLine(w, line);
    Index kx = first_run % runs_per_row, ky = first_run / runs_per_row % w.size_h;
    Index kz = first_run / runs_per_row / w.size_h;
    for (Index done = 0, skip = first - first_run * run; done < count; skip = 0) {
      const Index length = std::min(run - skip, count - done);
      const Index source = InputLine(w, at, kz, ky);
      const Index column = (x * w.stride_w - w.pad_w + kx * w.dilation_w) * w.channels + skip;
      GatherRuns(p.a + source * row_size, source < 0 ? 0 : row_size, column,
                 Index{w.stride_w} * w.channels, length, span, to + done, to_stride);
      done += length;
      if (++kx < runs_per_row) continue;
      kx = 0;
      if (++ky == w.size_h) ky = 0, ++kz;
    }
    pixels -= span;
    to += span * to_stride;
  }
}

TFN_KERNEL(PackMatrix) {
  constexpr Index kPanelsAtOnce = 4;
  const Index panels = CeilDiv(c.n, kPanelWidth);
  const float cost = static_cast<float>(c.k) * std::min<Index>(c.n, kPanelWidth) / 2;
  context.ParallelFor(BatchCount(c.batch, 2) * panels, cost, [&](Index begin, Index end) HWY_ATTR {
    while (begin < end) {
      const Index matrix = begin / panels, column = begin % panels * kPanelWidth;
      const Index count = std::min({end - begin, panels - begin % panels, kPanelsAtOnce});
      Pack(context.Get<float>(c.b) + BatchOffset(c.batch, 2, 1, matrix) + column * c.stride_n,
           c.stride_k, c.stride_n, c.k, std::min(count * kPanelWidth, c.n - column),
           context.Get<float>(c.packed) + matrix * PackedSize(c.k, c.n) + column * c.k);
      begin += count;
    }
  });
}

TFN_SIMD_END
