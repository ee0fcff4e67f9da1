// Convolution and its gradients, as matrix products over patches gathered a block at a time.
#include "runtime/simd.h"

#include <cstring>

#include "dense/bands-inl.h"

TFN_SIMD_BEGIN
namespace {

// A filter this small stays in cache while each line is multiplied by it.
constexpr Index kMostBandWeights = 16 * 1024;
// With more channels or filters, gathering patches is a small part of a filter's gradient.
constexpr Index kMostBandChannels = 64;
// So few filters fit in an AVX2 vector.
[[maybe_unused]] constexpr Index kMostNarrowFilters = 8;
// A band of a transposed convolution has enough pixels to repay reading the filter.
constexpr Index kPixelsInBand = 64;
constexpr float kAdditionsPerCycle = 4;

TFN_INLINE void AddTo(const float* from, float* to, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    StoreUpTo(hn::Add(hn::LoadU(df, to + i), hn::LoadU(df, from + i)), to + i, count - i);
  }
}

// The reverse of gathering, for one row of the window. `terms` has a row for each of `pixels` and
// `count` columns, from `first` on. They are added to `y`, which is the line under pixel 0.
void ScatterTerms(const Window& w, Index channels, const float* terms, Index pixel, Index pixels,
                  Index first, Index count, float* y) {
  const Index run = w.dilation_w == 1 && channels == w.channels ? w.size_w * channels : channels;
  const Index row_size = Index{w.in_w} * w.channels;
  for (Index done = 0, length; done < count; done += length) {
    const Index kx = (first + done) / run, skip = (first + done) % run;
    length = std::min(run - skip, count - done);
    // A load that overlaps a recent store would wait for it, so neighbours take different turns.
    const Index turns = std::min(CeilDiv(length + kLanes, Index{w.stride_w} * w.channels), pixels);
    for (Index turn = 0; turn < turns; ++turn) {
      float* row = y + pixel / w.out_w * w.stride_h * row_size;
      for (Index i = turn, x = pixel % w.out_w + turn; i < pixels; i += turns, x += turns) {
        for (; x >= w.out_w; x -= w.out_w) row += w.stride_h * row_size;
        const Index at = (x * w.stride_w - w.pad_w + kx * w.dilation_w) * w.channels + skip;
        const Index begin = std::max<Index>(-at, 0), end = std::min(row_size - at, length);
        AddTo(terms + i * count + done + begin, row + at + begin, end - begin);
      }
    }
  }
}

// Adds what one row of the window contributes from `pixels` pixels of x.
void AddWindowRow(const ConvTransposeCommand& c, const float* x, Index pixels, const float* filter,
                  float* y) {
  constexpr Index kPixels = 8 * kTileRows, kColumns = 256;
  HWY_ALIGN float terms[kPixels * kColumns + kLanes];
  const Index channels = c.channels / c.groups, k = c.filters / c.groups, n = c.size_w * channels;
  // Windows that tile the line exactly are added where they belong.
  if (c.groups == 1 && c.size_w == c.stride_w && c.in_w == c.out_w * c.size_w &&
      c.dilation_w == 1 && c.pad_w == 0) {
    for (Index pixel = 0; pixel < pixels; pixel += c.out_w) {
      Product p =
          PackedProduct(x + pixel * k, k, filter, y + pixel * c.stride_h * n, n, c.out_w, n, k);
      p.accumulates = true;
      MultiplyBlock(p);
    }
    return;
  }
  for (Index column = 0; column < n; column += kColumns) {
    const Index columns = std::min(kColumns, n - column);
    for (Index pixel = 0; pixel < pixels; pixel += kPixels) {
      const Index m = std::min(kPixels, pixels - pixel);
      MultiplyBlock(PackedProduct(x + pixel * c.filters, c.filters, filter + column * k, terms,
                                  columns, m, columns, k));
      ScatterTerms(c, channels, terms, pixel, m, column, columns, y);
    }
  }
}

}  // namespace

void SumParts(Context& context, const float* partials, Index parts, Index size, float* y) {
  context.ParallelFor(size, parts / kAdditionsPerCycle, [&](Index begin, Index end) HWY_ATTR {
    CopyRows(partials + begin, 0, y + begin, 0, 1, end - begin);
    for (Index i = 1; i < parts; ++i) AddTo(partials + i * size + begin, y + begin, end - begin);
  });
}

TFN_KERNEL(Conv) {
  TFN_NARROW_IF(Conv, !c.packed && c.filters > 1 && c.filters <= kMostNarrowFilters);
  const Index channels = c.channels / c.groups, n = c.filters / c.groups, k = Taps(c) * channels;
  Product first = PackedProduct(context.Get<float>(c.x), 0, context.Get<float>(c.filter),
                                context.Get<float>(c.y), c.filters, OutputLines(c) * c.out_w, n, k);
  if (!c.packed) {
    first.b_stride_k = c.filters;
    first.b_stride_n = 1;
  }
  first.window = &c;
  first.patch_channels = channels;
  first.finish = Resolve(c, context);
  if (c.groups == 1 && k * n <= kMostBandWeights && SuitsBands(c)) {
    return ConvolveBands(context, c, first);
  }
  MultiplyAll(&context, first, c.groups, [&](Index group, Product& p) HWY_ATTR {
    p.a += group * channels;
    p.b += group * (c.packed ? PackedSize(k, n) : n);
    p.y += group * n;
    p.finish = p.finish.At(group * n, group * n);
  });
}

TFN_KERNEL(ConvFilterGrad) {
  TFN_NARROW_IF(ConvFilterGrad, c.filters <= kMostNarrowFilters);
  const Index channels = c.channels / c.groups, n = c.filters / c.groups, m = Taps(c) * channels;
  const Index pixels = OutputLines(c) * c.out_w, size = m * c.filters;
  float* sums = context.Get<float>(c.parts > 1 ? c.partials : c.y);
  Product first = PackedProduct(context.Get<float>(c.x), 0, context.Get<float>(c.dy), sums,
                                c.filters, m, n, pixels / c.parts);
  first.b_stride_k = c.filters;
  first.b_stride_n = 1;
  first.window = &c;
  first.patch_channels = channels;
  first.patches_transposed = true;
  const bool is_narrow = c.groups == 1 && std::max(channels, n) <= kMostBandChannels;
  const bool has_lines_to_share = c.parts > 1 && OutputLines(c) >= c.parts;
  if (is_narrow && has_lines_to_share && SuitsBands(c)) {
    const float cost = PackedSize(m, n) / kMacsPerCycle * first.k;
    context.ParallelFor(c.parts, cost, [&](Index begin, Index end) HWY_ATTR {
      Product p = first;
      for (Index part = begin; part < end; ++part) {
        p.y = sums + part * size;
        SumBands(c, p, Part(OutputLines(c), c.parts, part));
      }
    });
  } else {
    MultiplyAll(&context, first, Index{c.parts} * c.groups, [&](Index index, Product& p) HWY_ATTR {
      const Index part = index / c.groups, group = index % c.groups;
      const Range range = Part(pixels, c.parts, part);
      p.first_pixel = range.begin;
      p.k = range.size();
      p.a += group * channels;
      p.b += range.begin * c.filters + group * n;
      p.y += part * size + group * n;
    });
  }
  if (c.parts > 1) SumParts(context, sums, c.parts, size, context.Get<float>(c.y));
}

// Each thread owns bands of y's lines, so overlapping windows never race.
TFN_KERNEL(ConvTranspose) {
  const Index channels = c.channels / c.groups, k = c.filters / c.groups;
  const Index matrix = PackedSize(k, c.size_w * channels), row_size = Index{c.in_w} * c.channels;
  const Index lines = CeilDiv(kPixelsInBand, std::max(c.out_w, 1));
  const Index bands = CeilDiv(c.in_h, lines * c.stride_h), planes = Index{c.images} * c.in_d;
  const float cost = static_cast<float>(matrix) * c.groups * c.size_h * c.size_d * lines * c.out_w;
  const Finish finish = Resolve(c, context);
  context.ParallelFor(planes * bands, cost / kMacsPerCycle, [&](Index begin, Index end) HWY_ATTR {
    for (Index i = begin; i < end; ++i) {
      const Index plane = i / bands, image = plane / c.in_d;
      const Range band = Part(c.in_h, bands, i % bands);
      const Index offset = (plane * c.in_h + band.begin) * row_size;
      float* y = context.Get<float>(c.y) + offset;
      std::memset(y, 0, band.size() * row_size * sizeof(float));
      for (Index kz = 0; kz < c.size_d; ++kz) {
        const Index z = plane % c.in_d + c.pad_d - kz * c.dilation_d;
        if (z < 0 || z % c.stride_d != 0 || z / c.stride_d >= c.out_d) continue;
        for (Index ky = 0; ky < c.size_h; ++ky) {
          const Index top = ky * c.dilation_h - c.pad_h - band.begin;
          const Range rows = Inside(top, c.stride_h, c.out_h, band.size());
          const Index line = (image * c.out_d + z / c.stride_d) * c.out_h + rows.begin;
          for (Index group = 0; group < c.groups; ++group) {
            const Index index = (group * c.size_d + kz) * c.size_h + ky;
            AddWindowRow(c, context.Get<float>(c.x) + line * c.out_w * c.filters + group * k,
                         rows.size() * c.out_w, context.Get<float>(c.filter) + index * matrix,
                         y + (top + rows.begin * c.stride_h) * row_size + group * channels);
          }
        }
      }
      if (finish.DoesNothing()) continue;
      ApplyFinish(finish.At(0, offset), y, c.channels, band.size() * c.in_w, c.channels);
    }
  });
}

TFN_SIMD_END
