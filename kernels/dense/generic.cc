// The untuned path of products, convolutions and window maxima, for every other dtype.
#include <bit>
#include <cstring>
#include <limits>

#include "dense/window.h"

namespace tfn {
namespace {

// y[i] += *factor * x[i * stride]
using Axpy = void (*)(const void* factor, const void* x, Index stride, void* y, Index count);

template <typename T>
struct Complex {
  T real, imag;
  Complex operator*(const Complex& z) const {
    return {real * z.real - imag * z.imag, real * z.imag + imag * z.real};
  }
  void operator+=(const Complex& z) { real += z.real, imag += z.imag; }
};

template <typename T>
void AxpyOf(const void* factor, const void* x, Index stride, void* y, Index count) {
  const T a = *static_cast<const T*>(factor);
  for (Index i = 0; i < count; ++i) {
    static_cast<T*>(y)[i] += a * static_cast<const T*>(x)[i * stride];
  }
}

// Signed and unsigned integers wrap around to the same bits.
Axpy AxpyFor(DType dtype) {
  if (dtype == DType::kFloat64) return AxpyOf<double>;
  if (dtype == DType::kComplex64) return AxpyOf<Complex<float>>;
  if (dtype == DType::kComplex128) return AxpyOf<Complex<double>>;
  const int bytes = ElementBytes(dtype);
  if (bytes <= 2) return bytes == 1 ? AxpyOf<uint8_t> : AxpyOf<uint16_t>;
  return bytes == 4 ? AxpyOf<uint32_t> : AxpyOf<uint64_t>;
}

// The pixel of the input under a tap, for a pixel of the output; negative in the padding.
TFN_NOINLINE Index InputPixel(const Window& w, Index pixel, Index tap) {
  const Index row = tap / w.size_w;
  const Index line = InputLine(w, OutputLine(w, pixel / w.out_w), row / w.size_h, row % w.size_h);
  const Index x = pixel % w.out_w * w.stride_w - w.pad_w + tap % w.size_w * w.dilation_w;
  return line < 0 || x < 0 || x >= w.in_w ? -1 : line * w.in_w + x;
}

// A sum as the narrower dtype that it was widened from would have it.
template <typename T>
T Narrow(T sum, DType dtype) {
  if constexpr (std::is_same_v<T, float>) {
    if (dtype == DType::kFloat32 || sum != sum) return sum;
    const uint32_t bits = std::bit_cast<uint32_t>(sum),
                   unit = dtype == DType::kFloat16 ? 1 << 13 : 1 << 16;
    return std::bit_cast<float>((bits + unit / 2 - !(bits & unit)) & -unit);
  } else if constexpr (std::is_integral_v<T>) {
    const int spare = 64 - 8 * ElementBytes(dtype);
    return static_cast<T>(static_cast<uint64_t>(sum) << spare) >> spare;
  } else {
    return sum;
  }
}

template <typename T>
void ArgMax(const WindowArgMaxCommand& c, const Context& context, Index pixel) {
  const T *x = context.Get<T>(c.x), *filter = context.Get<T>(c.filter);
  const Index n = c.channels;
  T* y = context.Get<T>(c.y) + pixel * n;
  int64_t* index = context.Get<int64_t>(c.index) + pixel * n;
  // As in TensorFlow, the window's corner wins if nothing beats the lowest number.
  const Line at = OutputLine(c, pixel / c.out_w);
  const Index line =
      (at.image * c.in_d + std::max<Index>(at.z, 0)) * c.in_h + std::max<Index>(at.y, 0);
  const Index corner = line * c.in_w + std::max<Index>(pixel % c.out_w * c.stride_w - c.pad_w, 0);
  for (Index i = 0; i < n; ++i) {
    y[i] = c.starts_lowest ? std::numeric_limits<T>::lowest() : x[corner * n + i];
    index[i] = c.indexes_filter ? i : corner * n + i;
  }
  for (Index tap = 0; tap < Taps(c); ++tap) {
    const Index source = InputPixel(c, pixel, tap);
    for (Index i = 0; source >= 0 && i < n; ++i) {
      const T value =
          filter ? Narrow(x[source * n + i] + filter[tap * n + i], c.sum_dtype) : x[source * n + i];
      if (!(value > y[i])) continue;
      y[i] = value;
      index[i] = (c.indexes_filter ? tap : source) * n + i;
    }
  }
}

}  // namespace

TFN_KERNEL(GenericGemm) {
  const Axpy axpy = AxpyFor(c.dtype);
  const Index bytes = ElementBytes(c.dtype);
  context.ParallelFor(BatchCount(c.batch, 4) * c.m, 2.0f * c.n * c.k, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index matrix = i / c.m, row = i % c.m;
      const Index a = BatchOffset(c.batch, 4, 1, matrix) + row * c.a_stride_m;
      const Index b = BatchOffset(c.batch, 4, 2, matrix);
      uint8_t* y =
          context.Get(c.y) + (BatchOffset(c.batch, 4, 3, matrix) + row * c.y_stride_m) * bytes;
      std::memset(y, 0, c.n * bytes);
      for (Index k = 0; k < c.k; ++k) {
        axpy(context.Get(c.a) + (a + k * c.a_stride_k) * bytes,
             context.Get(c.b) + (b + k * c.b_stride_k) * bytes, c.b_stride_n, y, c.n);
      }
    }
  });
}

TFN_KERNEL(GenericConv) {
  using Result = GenericConvCommand::Result;
  const Axpy axpy = AxpyFor(c.dtype);
  const Index bytes = ElementBytes(c.dtype), taps = Taps(c);
  const Index k = c.channels / c.groups, n = c.filters / c.groups;
  const Index pixels = Index{c.out_d} * c.out_h * c.out_w;
  const uint8_t *a = context.Get(c.a), *b = context.Get(c.b);
  uint8_t* y = context.Get(c.y);
  // Threads own whole taps of a filter, or else whole images.
  const bool by_taps = c.result == Result::kFilter;
  const Index share = by_taps                       ? k * c.filters
                      : c.result == Result::kOutput ? pixels * c.filters
                                                    : Index{c.in_d} * c.in_h * c.in_w * c.channels;
  const float cost = 2.0f * pixels * k * c.filters * (by_taps ? c.images : taps);
  context.ParallelFor(by_taps ? taps : c.images, cost, [&](Index begin, Index end) {
    std::memset(y + begin * share * bytes, 0, (end - begin) * share * bytes);
    const Range images = by_taps ? Range{0, c.images} : Range{begin, end};
    const Range own_taps = by_taps ? Range{begin, end} : Range{0, taps};
    for (Index pixel = images.begin * pixels; pixel < images.end * pixels; ++pixel) {
      for (Index tap = own_taps.begin; tap < own_taps.end; ++tap) {
        const Index source = InputPixel(c, pixel, tap);
        for (Index group = 0; source >= 0 && group < c.groups; ++group) {
          const Index in = (source * c.channels + group * k) * bytes;
          const Index filter = (tap * k * c.filters + group * n) * bytes;
          const Index out = (pixel * c.filters + group * n) * bytes;
          for (Index i = 0; i < (c.result == Result::kInput ? n : k); ++i) {
            const Index at = i * bytes, row = filter + at * c.filters;
            if (c.result == Result::kOutput) axpy(a + in + at, b + row, 1, y + out, n);
            if (c.result == Result::kFilter) axpy(a + in + at, b + out, 1, y + row, n);
            if (c.result == Result::kInput) {
              axpy(b + out + at, a + filter + at, c.filters, y + in, k);
            }
          }
        }
      }
    }
  });
}

TFN_KERNEL(WindowArgMax) {
  const auto arg_max = c.dtype == DType::kFloat32   ? ArgMax<float>
                       : c.dtype == DType::kFloat64 ? ArgMax<double>
                       : c.dtype == DType::kInt64   ? ArgMax<int64_t>
                                                    : ArgMax<uint64_t>;
  context.ParallelFor(OutputLines(c) * c.out_w, 4.0f * Taps(c) * c.channels,
                      [&](Index begin, Index end) {
                        for (Index pixel = begin; pixel < end; ++pixel) arg_max(c, context, pixel);
                      });
}

}  // namespace tfn
