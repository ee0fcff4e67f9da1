// Plain complex arithmetic: std::complex's products call into the runtime to rescue infinities.
// The same functions take a double, so that one template serves real and complex matrices.
#pragma once

#include <cmath>

#include "runtime/kernel.h"

namespace tfn::plain {

struct Complex {
  double re, im;
  Complex() = default;
  constexpr Complex(double real, double imaginary = 0) : re(real), im(imaginary) {}
};

TFN_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
TFN_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
TFN_INLINE Complex operator-(Complex a) { return {-a.re, -a.im}; }
TFN_INLINE Complex operator*(Complex a, double b) { return {a.re * b, a.im * b}; }
TFN_INLINE Complex operator/(Complex a, double b) { return {a.re / b, a.im / b}; }
TFN_INLINE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

TFN_INLINE Complex Conjugate(Complex a) { return {a.re, -a.im}; }
TFN_INLINE double Conjugate(double a) { return a; }
TFN_INLINE double RealPart(Complex a) { return a.re; }
TFN_INLINE double RealPart(double a) { return a; }
inline double Magnitude(Complex a) { return std::hypot(a.re, a.im); }
TFN_INLINE double Magnitude(double a) { return std::abs(a); }

inline Complex operator/(Complex a, Complex b) {
  const double size = Magnitude(b);
  return a * Conjugate(b / size) / size;
}

}  // namespace tfn::plain
