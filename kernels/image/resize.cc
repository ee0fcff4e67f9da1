#include "runtime/simd.h"

#include <cstring>
#include <utility>

#include "commands/image.gen.h"
#include "image/pixels-inl.h"
#include "image/tap.h"

TFN_SIMD_BEGIN
namespace {

template <typename T>
void BlendRow(const ResizeBilinearCommand& c, Context& context, Index row) {
  const Index channels = c.channels, stride = c.in_w * channels;
  const T* image = context.Get<T>(c.x) + row / c.out_h * c.in_h * stride;
  const Tap* rows = context.Get<Tap>(c.rows) + row % c.out_h * 2;
  const T *top = image + rows[0].index * stride, *bottom = image + rows[1].index * stride;
  const VF down = hn::Set(df, rows[1].weight);
  float* to = context.Get<float>(c.y) + row * c.out_w * channels;
  const float* end = to + c.out_w * channels;
  const Tap* taps = context.Get<Tap>(c.columns);
  // The usual image, whose pixel fits one vector, needs no inner loop and no check on the store.
  for (const float* last = channels <= kLanes ? end - kLanes : to; to < last;
       to += channels, taps += 2) {
    BlendPixel(top, bottom, taps[0].index * channels, taps[1].index * channels,
               hn::Set(df, taps[1].weight), down, 1, to, to + kLanes);
  }
  for (; to < end; to += channels, taps += 2) {
    BlendPixel(top, bottom, taps[0].index * channels, taps[1].index * channels,
               hn::Set(df, taps[1].weight), down, channels, to, end);
  }
}

// `to` has a vector's room to spare.
TFN_NOINLINE void StretchRow(const float* from, const Tap* taps, Index width, Index channels,
                             float* to) {
  for (const Tap* end = taps + 2 * width; taps < end; taps += 2, to += channels) {
    const float *left = from + taps[0].index * channels, *right = from + taps[1].index * channels;
    const VF across = hn::Set(df, taps[1].weight);
    Index i = 0;
    do {
      hn::StoreU(Lerp(LoadChannels(left + i), LoadChannels(right + i), across), df, to + i);
    } while ((i += kLanes) < channels);
  }
}

constexpr Index kMostStretchedFloats = 64 * 1024;

// When enlarging, several output rows lie between two input rows, which are stretched only once.
TFN_NOINLINE void EnlargeRows(const ResizeBilinearCommand& c, Context& context, Index begin,
                              Index end) {
  const Index stride = c.in_w * c.channels, size = c.out_w * c.channels;
  float room[2 * (kMostStretchedFloats + kLanes)];
  // An input row goes in the slot of its parity, so neighbours never evict each other.
  Index held[2] = {-1, -1};
  const auto stretched = [&](Index source) HWY_ATTR {
    float* slot = room + source % 2 * (size + kLanes);
    if (std::exchange(held[source % 2], source) != source) {
      StretchRow(context.Get<float>(c.x) + source * stride, context.Get<Tap>(c.columns), c.out_w,
                 c.channels, slot);
    }
    return slot;
  };
  for (Index row = begin; row < end; row++) {
    const Tap* rows = context.Get<Tap>(c.rows) + row % c.out_h * 2;
    const float* top = stretched(row / c.out_h * c.in_h + rows[0].index);
    const float* bottom = stretched(row / c.out_h * c.in_h + rows[1].index);
    const VF down = hn::Set(df, rows[1].weight);
    float* to = context.Get<float>(c.y) + row * size;
    const auto blended = [&](Index i) HWY_ATTR {
      return Lerp(LoadChannels(top + i), LoadChannels(bottom + i), down);
    };
    Index i = 0;
    for (; i + 4 * kLanes <= size; i += 4 * kLanes) {
      TFN_UNROLL
      for (Index j = 0; j < 4 * kLanes; j += kLanes) hn::StoreU(blended(i + j), df, to + i + j);
    }
    for (; i < size; i += kLanes) StoreChannels(blended(i), to + i, to + size);
  }
}

template <typename From, typename To>
TFN_INLINE void AddWeighted(const From* from, float down, float across, To* to, Index count) {
  Index i = 0;
  if constexpr (sizeof(To) == sizeof(float)) {
    for (; i + kLanes <= count; i += kLanes) {
      const VF share = hn::Mul(hn::LoadU(df, from + i), hn::Set(df, down));
      hn::StoreU(hn::MulAdd(share, hn::Set(df, across), hn::LoadU(df, to + i)), df, to + i);
    }
  }
  HWY_UNROLL(1)
  for (; i < count; i++) to[i] += from[i] * down * across;
}

template <typename From, typename To>
TFN_COLD void SpreadImage(const ResizeGradientCommand& c, Context& context, Index image) {
  const Index channels = c.channels, size = c.in_h * c.in_w * channels;
  const From* from = context.Get<From>(c.x) + image * c.out_h * c.out_w * channels;
  To* to = context.Get<To>(c.y) + image * size;
  std::memset(to, 0, size * sizeof(To));
  for (Index y = 0; y < c.out_h; y++) {
    const Tap* rows = context.Get<Tap>(c.rows) + y * c.row_width;
    for (Index x = 0; x < c.out_w; x++, from += channels) {
      const Tap* columns = context.Get<Tap>(c.columns) + x * c.column_width;
      for (Index i = 0; i < c.row_width && rows[i].index >= 0; i++) {
        for (Index j = 0; j < c.column_width && columns[j].index >= 0; j++) {
          To* pixel = to + (rows[i].index * c.in_w + columns[j].index) * channels;
          AddWeighted(from, rows[i].weight, columns[j].weight, pixel, channels);
        }
      }
    }
  }
}

}  // namespace

TFN_KERNEL(ResizeBilinear) {
  const float cost = 6.f * c.out_w * CeilDiv(c.channels, kLanes);
  context.ParallelFor(c.images * c.out_h, cost, [&](Index begin, Index end) HWY_ATTR {
    if (c.dtype == DType::kFloat32 && c.out_h > c.in_h &&
        c.out_w * c.channels <= kMostStretchedFloats) {
      return EnlargeRows(c, context, begin, end);
    }
    const auto blend = c.dtype == DType::kUint8 ? BlendRow<uint8_t> : BlendRow<float>;
    for (Index row = begin; row < end; row++) blend(c, context, row);
  });
}

TFN_KERNEL(ResizeNearest) {
  const Index bytes = c.channels, row_bytes = c.out_w * bytes;
  context.ParallelFor(
      c.images * c.out_h, c.out_w + row_bytes / 8.f, [&](Index begin, Index end) HWY_ATTR {
        const uint8_t* previous = nullptr;
        for (Index row = begin; row < end; row++) {
          const Index source =
              row / c.out_h * c.in_h + context.Get<Tap>(c.rows)[row % c.out_h].index;
          const uint8_t* from = context.Get(c.x) + source * c.in_w * bytes;
          uint8_t* to = context.Get(c.y) + row * row_bytes;
          const uint8_t* row_end = to + row_bytes;
          if (from == previous) {
            std::memcpy(to, to - row_bytes, row_bytes);
            continue;
          }
          for (const Tap* tap = context.Get<Tap>(c.columns); to < row_end; to += bytes, tap++) {
            CopyPixel(from + tap->index * bytes, bytes, to, row_end);
          }
          previous = from;
        }
      });
}

TFN_KERNEL(Resample) {
  const Index inner = c.inner, width = c.width;
  const float cost = 2.f * width * CeilDiv(inner, kLanes);
  context.ParallelFor(c.outer * c.out_size, cost, [&](Index begin, Index end) HWY_ATTR {
    const float* from = context.Get<float>(c.x) + begin / c.out_size * c.in_size * inner;
    const Tap* table = context.Get<Tap>(c.taps);
    float* to = context.Get<float>(c.y) + begin * inner;
    const float* range_end = to + (end - begin) * inner;
    for (Index position = begin % c.out_size; to < range_end; to += inner) {
      const Tap* taps = table + position * width;
      for (Index i = 0; i < inner; i += kLanes) {
        VF sum = hn::Zero(df);
        for (const Tap* tap = taps; tap < taps + width && tap->index >= 0; tap++) {
          const VF pixel = hn::LoadU(df, from + tap->index * inner + i);
          sum = hn::MulAdd(pixel, hn::Set(df, tap->weight), sum);
        }
        StoreChannels(sum, to + i, range_end);
      }
      if (++position == c.out_size) position = 0, from += c.in_size * inner;
    }
  });
}

TFN_KERNEL(ResizeGradient) {
  const auto spread = c.to_dtype == DType::kFloat32     ? SpreadImage<float, float>
                      : c.from_dtype == DType::kFloat32 ? SpreadImage<float, double>
                                                        : SpreadImage<double, double>;
  const float cost = 1.f * c.out_h * c.out_w * c.channels * c.row_width * c.column_width;
  context.ParallelFor(c.images, cost, [&](Index begin, Index end) {
    for (Index image = begin; image < end; image++) spread(c, context, image);
  });
}

TFN_SIMD_END
