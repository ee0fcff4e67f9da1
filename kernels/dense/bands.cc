// Convolutions with few channels, where gathering patches would rival the product. The padded rows
// under a band of lines are copied once, and patches are read from them as overlapping runs.
#include "runtime/simd.h"

#include "dense/bands-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr Index kStagedFloats = 32 * 1024;
// What lies under one line stays in the first-level cache.
constexpr Index kFloatsUnderLine = kStagedFloats / 4;
// A narrower band would not fill the rows of a tile.
constexpr Index kLeastPixels = 6;
constexpr Index kPixelsInBand = 512;
// Each of these stands for a pixel of every phase.
constexpr Index kCellsInBand = 256;

Index MostPixels(const Window& w) {
  const Index row = kFloatsUnderLine / (w.size_d * w.size_h) - kLanes;
  return std::min<Index>((row / w.channels - w.size_w) / w.stride_w + 1, w.out_w);
}

// Calls `use` for each band of about `pixels` pixels. In its product, a holds the patches of one
// line, as runs, and the repeats are the other lines.
using BandUser = void (*)(const void* closure, Product band, Index line, Index column);

TFN_NOINLINE void ForEachBand(const Window& w, const float* x, Range lines, Range columns,
                              Index pixels, BandUser use, const void* closure) {
  HWY_ALIGN float staged[kStagedFloats + kLanes];
  const Index runs = w.size_d * w.size_h, run = w.size_w * w.channels;
  const Index step = w.stride_w * w.channels, widest = EvenBlock(columns.size(), MostPixels(w), 1);
  const Index row = RoundUp((widest - 1) * step + run, kLanes), row_size = w.in_w * w.channels;
  const bool shares_rows = w.size_d == 1 && w.dilation_h == 1 && w.stride_h <= w.size_h;
  const Index room = shares_rows ? (kStagedFloats / row - runs) / w.stride_h + 1 : 1;
  const Index tallest = std::min(room, CeilDiv(pixels, widest));
  Product p = PackedProduct(staged, step, nullptr, nullptr, 0, 0, 0, run);
  p.runs = runs;
  p.run_stride = row;
  p.a_repeat = w.stride_h * row;
  for (Index line = lines.begin; line < lines.end; line += p.repeats + 1) {
    p.repeats = std::min({tallest, lines.end - line, w.out_h - line % w.out_h}) - 1;
    const Line at = OutputLine(w, line);
    for (Index column = columns.begin; column < columns.end; column += widest) {
      p.m = std::min(widest, columns.end - column);
      for (Index i = 0; i < p.repeats * w.stride_h + runs; ++i) {
        const Index kz = shares_rows ? 0 : i / w.size_h;
        const Index source = InputLine(w, at, kz, i - kz * w.size_h);
        GatherRuns(x + source * row_size, source < 0 ? 0 : row_size,
                   column * step - w.pad_w * w.channels, 0, (p.m - 1) * step + run, 1,
                   staged + i * row, 0);
      }
      use(closure, p, line, column);
    }
  }
}

template <typename Use>
void ForEachBand(const Window& w, const float* x, Range lines, Range columns, Index pixels,
                 const Use& use) {
  ForEachBand(
      w, x, lines, columns, pixels,
      [](const void* closure, Product band, Index line, Index column)
          HWY_ATTR { (*static_cast<const Use*>(closure))(band, line, column); },
      &use);
}

}  // namespace

bool SuitsBands(const Window& w) {
  return w.dilation_w == 1 && w.size_w > w.stride_w && MostPixels(w) >= kLeastPixels;
}

void ConvolveBands(Context& context, const Window& w, const Product& whole) {
  const auto convolve = [&](Product& p, Index line, Index column) HWY_ATTR {
    const Index offset = (line * w.out_w + column) * whole.n;
    p.b = whole.b;
    p.b_stride_k = whole.b_stride_k;
    p.b_stride_n = whole.b_stride_n;
    p.packed_k = whole.packed_k;
    p.n = whole.n;
    p.y_stride = whole.n;
    p.y_repeat = w.out_w * p.n;
    p.y = whole.y + offset;
    p.finish = whole.finish.At(0, offset);
    const bool suits_dots = p.b_stride_k == 1 && p.k > kLanes / 2;
    if (!suits_dots) return MultiplyBlock(p);
    for (Index i = 0; i <= p.repeats; ++i) {
      Dots(p);
      ApplyFinish(p.finish.At(0, i * p.y_repeat), p.y, 1, p.m, 1);
      p.a += p.a_repeat;
      p.y += p.y_repeat;
    }
  };
  const float cost = static_cast<float>(whole.k) * RoundUp(whole.n, kLanes) / kMacsPerCycle;
  SharePixels(context, OutputLines(w), w.out_w, cost, [&](Range lines, Range columns) HWY_ATTR {
    ForEachBand(w, whole.a, lines, columns, kPixelsInBand, convolve);
  });
}

// Each row of the window is a product of its own, whose sums run along the pixels of a band.
void SumBands(const Window& w, const Product& whole, Range lines) {
  const Index n = whole.n;
  bool started = false;
  const auto add_band = [&](Product& band, Index line, Index column) HWY_ATTR {
    const float* dy = whole.b + (line * w.out_w + column) * n;
    Product p = PackedProduct(band.a, 1, dy, whole.y, n, band.k, n, band.m);
    p.a_stride_k = band.a_stride_m;
    p.b_stride_k = n;
    p.b_stride_n = 1;
    p.repeats = band.runs - 1;
    p.a_repeat = band.run_stride;
    p.y_repeat = band.k * n;
    // Whole lines follow one another in dy, so they are runs of one sum.
    p.runs = band.m == w.out_w ? band.repeats + 1 : 1;
    p.run_stride = band.a_repeat;
    for (Index i = 0; i <= band.repeats; i += p.runs) {
      p.accumulates = std::exchange(started, true);
      MultiplyBlock(p);
      p.a += band.a_repeat;
      p.b += w.out_w * n;
    }
  };
  ForEachBand(w, whole.a, lines, {0, w.out_w}, kLongestSum, add_band);
}

// Pixels a stride apart share their taps, so each such phase is a convolution of stride 1.
TFN_KERNEL(ConvTransposeByPhases) {
  const Index n = c.channels, k = c.filters, row_size = c.in_w * n;
  // The window of the phase with the most taps. Its output has a pixel for each cell of phases.
  Window w = c;
  w.channels = k;
  w.in_h = c.out_h;
  w.in_w = c.out_w;
  w.stride_h = 1;
  w.stride_w = 1;
  w.size_h = CeilDiv(c.size_h, c.stride_h);
  w.size_w = CeilDiv(c.size_w, c.stride_w);
  w.pad_h = w.size_h - 1 - c.pad_h / c.stride_h;
  w.pad_w = w.size_w - 1 - c.pad_w / c.stride_w;
  const Index top = c.pad_h % c.stride_h, left = c.pad_w % c.stride_w;
  w.out_h = CeilDiv(c.in_h + top, c.stride_h);
  w.out_w = CeilDiv(c.in_w + left, c.stride_w);

  const auto convolve = [&](Product& band, Index line, Index column) HWY_ATTR {
    const float* filter = context.Get<float>(c.filter);
    for (Index down = 0; down < c.stride_h; ++down) {
      const Index y = line % w.out_h * c.stride_h + down - top;
      const Range rows = Inside(y, c.stride_h, band.repeats + 1, c.in_h);
      for (Index across = 0; across < c.stride_w; ++across) {
        const Index x = column * c.stride_w + across - left;
        const Range pixels = Inside(x, c.stride_w, band.m, c.in_w);
        const Index offset = (line / w.out_h * c.in_h + y + rows.begin * c.stride_h) * row_size +
                             (x + pixels.begin * c.stride_w) * n;
        Product p = band;
        p.runs = CeilDiv(c.size_h - down, c.stride_h);
        p.k = CeilDiv(c.size_w - across, c.stride_w) * k;
        // A phase with fewer taps leaves out the window's first rows and columns.
        const Index unused_runs = band.runs - p.runs, unused_floats = band.k - p.k;
        p.a += (rows.begin + unused_runs) * p.run_stride + pixels.begin * k + unused_floats;
        p.b = filter;
        p.n = n;
        p.b_stride_k = n;
        p.b_stride_n = 1;
        p.y = context.Get<float>(c.y) + offset;
        p.finish = Resolve(c, context).At(0, offset);
        p.m = pixels.size();
        p.y_stride = c.stride_w * n;
        p.repeats = rows.size() - 1;
        p.y_repeat = c.stride_h * row_size;
        MultiplyBlock(p);
        filter += p.runs * p.k * n;
      }
    }
  };
  const float cost = static_cast<float>(w.out_w) * Taps(c) * k * CeilDiv(n, kLanes) / 2;
  context.ParallelFor(OutputLines(w), cost, [&](Index begin, Index end) HWY_ATTR {
    ForEachBand(w, context.Get<float>(c.x), {begin, end}, {0, w.out_w}, kCellsInBand, convolve);
  });
}

TFN_SIMD_END
