#include <numbers>

#include "commands/spectral.gen.h"
#include "linalg/complex.h"

namespace tfn {
namespace {

using Number = plain::Complex;

// e^(-2 pi i * part / whole), exact at the quarter turns.
TFN_NOINLINE Number Root(int64_t part, int64_t whole) {
  const int64_t quarters = 4 * part / whole;
  const double angle = std::numbers::pi / 2 * (4 * part - quarters * whole) / whole;
  Number root(std::cos(angle), -std::sin(angle));
  for (int64_t turn = 0; turn < quarters; turn++) root = {root.im, -root.re};
  return root;
}

// Stockham's self-sorting transform. It overwrites both arrays, and returns the one with the
// result.
TFN_NOINLINE Number* Transform(Number* x, Number* y, Index size, const Number* roots) {
  for (Index stride = 1; stride < size; std::swap(x, y)) {
    const Index left = size / stride;
    Index radix = left % 4 ? 2 : 4;
    while (left % radix) radix++;
    const Index gap = size / radix;
    for (Index base = 0; base < gap; base += stride) {
      const Number* from = x + base;
      Number* to = y + base * radix;
      if (radix == 4) {
        const Number w1 = roots[base], w2 = roots[2 * base], w3 = roots[3 * base];
        for (const Number* end = from + stride; from < end; from++, to++) {
          const Number a = from[0] + from[2 * gap], b = from[0] - from[2 * gap];
          const Number c = from[gap] + from[3 * gap], d = from[gap] - from[3 * gap];
          const Number turned(d.im, -d.re);
          to[0] = a + c;
          to[stride] = (b + turned) * w1;
          to[2 * stride] = (a - c) * w2;
          to[3 * stride] = (b - turned) * w3;
        }
        continue;
      }
      for (Index k = 0; k < radix; k++, to += stride) {
        const Number twiddle = roots[k * base];
        for (Index i = 0; i < stride; i++) {
          Number sum = from[i];
          for (Index j = gap, turn = 0; j < size; j += gap) {
            turn += k * gap;
            if (turn >= size) turn -= size;
            sum = sum + from[i + j] * roots[turn];
          }
          to[i] = sum * twiddle;
        }
      }
    }
    stride *= radix;
  }
  return x;
}

// After the roots, a convolution's table holds the chirp, and the spectrum of its conjugate.
Number* Convolve(const FourierPlan& plan, Number* x, Number* y, const Number* table) {
  const Number *chirp = table + plan.size, *spectrum = chirp + plan.size;
  for (Index i = 0; i < plan.size; i++) x[i] = i < plan.length ? x[i] * chirp[i] : 0;
  const Number* result = Transform(x, y, plan.size, table);
  for (Index i = 0; i < plan.size; i++) x[i] = Conjugate(result[i] * spectrum[i]);
  result = Transform(x, y, plan.size, table);
  for (Index i = 0; i < plan.length; i++) x[i] = Conjugate(result[i]) * chirp[i];
  return x;
}

bool IsReal(DType dtype) { return dtype == DType::kFloat32 || dtype == DType::kFloat64; }
bool IsWide(DType dtype) { return dtype == DType::kFloat64 || dtype == DType::kComplex128; }

// An inverse transform is a forward one between conjugations.
void TransformLine(const FourierCommand& c, Context& context, Index line, Number* x) {
  const Index outer = line / c.inner, inner = line % c.inner;
  const double sign = c.is_inverse ? -1 : 1;
  const bool is_from_real = IsReal(c.from_dtype), is_to_real = IsReal(c.to_dtype);
  const Index given = std::min(c.in_length, is_to_real ? c.length / 2 + 1 : c.length);

  const void* from = context.Get(c.x);
  const bool is_wide = IsWide(c.from_dtype);
  const auto read = [&](Index at) -> double {
    return is_wide ? static_cast<const double*>(from)[at] : static_cast<const float*>(from)[at];
  };
  for (Index i = 0, at = outer * c.in_length * c.inner + inner; i < given; i++, at += c.inner) {
    x[i] = is_from_real ? Number(read(at)) : Number(read(2 * at), sign * read(2 * at + 1));
  }
  for (Index i = given; i < c.length; i++) {
    x[i] = is_to_real && c.length - i < given ? Conjugate(x[c.length - i]) : 0;
  }

  const Number* table = context.Get<Number>(c.table);
  const Number* result = c.size == c.length ? Transform(x, x + c.size, c.size, table)
                                            : Convolve(c, x, x + c.size, table);

  void* to = context.Get(c.y);
  const bool is_to_wide = IsWide(c.to_dtype);
  const double scale = c.is_inverse ? 1. / c.length : 1;
  const auto write = [&](Index at, double value) {
    if (is_to_wide) {
      static_cast<double*>(to)[at] = value * scale;
    } else {
      static_cast<float*>(to)[at] = value * scale;
    }
  };
  for (Index i = 0, at = outer * c.out_length * c.inner + inner; i < c.out_length;
       i++, at += c.inner) {
    write(is_to_real ? at : 2 * at, result[i].re);
    if (!is_to_real) write(2 * at + 1, sign * result[i].im);
  }
}

}  // namespace

TFN_KERNEL(FourierTable) {
  Number* roots = context.Get<Number>(c.table);
  for (Index i = 0; i < c.size; i++) roots[i] = Root(i, c.size);
  if (c.size == c.length) return;
  Number *chirp = roots + c.size, *spectrum = chirp + c.size;
  for (Index i = 0; i < c.size; i++) spectrum[i] = 0;
  for (Index i = 0; i < c.length; i++) {
    chirp[i] = Root(int64_t{i} * i % (2 * int64_t{c.length}), 2 * int64_t{c.length});
    spectrum[i] = spectrum[i ? c.size - i : 0] = Conjugate(chirp[i]) / static_cast<double>(c.size);
  }
  const Number* result = Transform(spectrum, spectrum + c.size, c.size, roots);
  for (Index i = 0; i < c.size; i++) spectrum[i] = result[i];
}

TFN_KERNEL(Fourier) {
  const Index lines = c.outer * c.inner, share = CeilDiv(lines, c.slots);
  ParallelFor(c.slots, 30.f * c.size * share, [&](Index begin, Index end) {
    Number* scratch = context.Get<Number>(c.scratch) + 2 * begin * c.size;
    for (Index line = begin * share; line < std::min(end * share, lines); line++) {
      TransformLine(c, context, line, scratch);
    }
  });
}

}  // namespace tfn
