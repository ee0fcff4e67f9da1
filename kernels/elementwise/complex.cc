// Steps on complex128. Branch cuts and the signs of zeros on them are C's.
#include <cmath>

#include "elementwise/step.h"

namespace tfn {
namespace {

constexpr Complex kOne{1, 0};

Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
Complex TimesI(Complex z) { return {-z.im, z.re}; }
Complex OverI(Complex z) { return {z.im, -z.re}; }
// Adding a complex 1 would lose the sign of a zero imaginary part.
Complex Plus(Complex z, double x) { return {z.re + x, z.im}; }
Complex OneMinus(Complex z) { return {1 - z.re, -z.im}; }

TFN_NOINLINE double Abs(Complex z) {
  const double norm = z.re * z.re + z.im * z.im;
  return norm > 1e-290 && norm < 1e290 ? std::sqrt(norm) : std::hypot(z.re, z.im);
}

// Smith's method, which overflows only if the quotient does.
TFN_NOINLINE Complex Divide(Complex a, Complex b) {
  if (b.re == 0 && b.im == 0) return {a.re / b.re, a.im / b.re};
  if (std::fabs(b.re) < std::fabs(b.im)) a = OverI(a), b = OverI(b);
  const double ratio = b.im / b.re, scale = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
}

TFN_NOINLINE Complex Sqrt(Complex z) {
  if (std::isinf(z.im)) return {INFINITY, z.im};
  const double large = std::sqrt(std::fabs(z.re) / 2 + Abs(z) / 2);
  const double small = large == 0 ? 0 : std::fabs(z.im) / (2 * large);
  return {z.re < 0 ? small : large, std::copysign(z.re < 0 ? large : small, z.im)};
}

// {a cos(angle), b sin(angle)}
TFN_NOINLINE Complex Turn(double a, double b, double angle) {
  if (angle == 0) return {a, std::copysign(1.0, b) * angle};
  return {a * std::cos(angle), b * std::sin(angle)};
}

Complex Exp(Complex z) {
  const double size = std::exp(z.re);
  return Turn(size, size, z.im);
}

TFN_NOINLINE Complex Log(Complex z) { return {std::log(Abs(z)), std::atan2(z.im, z.re)}; }

TFN_NOINLINE Complex Log1p(Complex z) {
  Complex y = Log(Plus(z, 1));
  if (Abs(z) < 0.5) y.re = std::log1p(z.re * (2 + z.re) + z.im * z.im) / 2;
  return y;
}

Complex Expm1(Complex z) {
  const double sine = std::sin(z.im / 2);
  return {std::expm1(z.re) * std::cos(z.im) - 2 * sine * sine, Exp(z).im};
}

TFN_NOINLINE Complex Sinh(Complex z) { return Turn(std::sinh(z.re), std::cosh(z.re), z.im); }
TFN_NOINLINE Complex Cosh(Complex z) { return Turn(std::cosh(z.re), std::sinh(z.re), z.im); }

TFN_NOINLINE Complex Tanh(Complex z) {
  if (std::fabs(z.re) > 300) return {std::copysign(1.0, z.re), 0};
  return Divide(Sinh(z), Cosh(z));
}

// The inverses are Kahan's formulas.
TFN_NOINLINE Complex Asin(Complex z) {
  const Complex p = Sqrt(OneMinus(z)), q = Sqrt(Plus(z, 1));
  return {std::atan2(z.re, p.re * q.re - p.im * q.im), std::asinh(p.re * q.im - p.im * q.re)};
}

TFN_NOINLINE Complex Acos(Complex z) {
  return {2 * std::atan2(Sqrt(OneMinus(z)).re, Sqrt(Plus(z, 1)).re), -Asin(z).im};
}

Complex Acosh(Complex z) {
  const Complex y = Acos(z);
  return {std::fabs(y.im), std::copysign(y.re, z.im)};
}

TFN_NOINLINE Complex Atanh(Complex z) {
  const Complex twice = Log1p(z) - Log1p({-z.re, -z.im});
  return {twice.re / 2, twice.im / 2};
}

Complex Apply(Step step, Complex a, Complex b) {
  switch (step) {
    using enum Step;
    case kAdd:
      return a + b;
    case kSub:
      return a - b;
    case kMul:
      return a * b;
    case kDiv:
      return Divide(a, b);
    case kEqual:
    case kNotEqual:
      return {(a.re == b.re && a.im == b.im) == (step == kEqual) ? 1.0 : 0.0, 0};
      // Only ClipByValue orders complex numbers, and it does so part by part.
    case kMin:
      return {std::min(a.re, b.re), std::min(a.im, b.im)};
    case kMax:
      return {std::max(a.re, b.re), std::max(a.im, b.im)};
    case kNeg:
      return {-a.re, -a.im};
    case kAbs:
      return {Abs(a), 0};
    case kAngle:
      return {std::atan2(a.im, a.re), 0};
    case kImag:
      return {a.im, 0};
    case kConj:
      return {a.re, -a.im};
    case kComplex:
      return {a.re, b.re};
    case kSqrt:
      return Sqrt(a);
    case kExp:
      return Exp(a);
    case kExpm1:
      return Expm1(a);
    case kLog:
      return Log(a);
    case kLog1p:
      return Log1p(a);
    case kPow:
      if (a.re == 0 && a.im == 0 && b.re > 0) return {};
      return Exp(b * Log(a));
    case kSigmoid:
      return a.re > -700 ? Divide(kOne, Plus(Exp({-a.re, -a.im}), 1)) : Exp(a);
    case kSinh:
      return Sinh(a);
    case kCosh:
      return Cosh(a);
    case kTanh:
      return Tanh(a);
    case kSin:
      return OverI(Sinh(TimesI(a)));
    case kCos:
      return Cosh(TimesI(a));
    case kTan:
      return OverI(Tanh(TimesI(a)));
    case kAsin:
      return Asin(a);
    case kAcos:
      return Acos(a);
    case kAtan:
      return OverI(Atanh(TimesI(a)));
    case kAsinh:
      return OverI(Asin(TimesI(a)));
    case kAcosh:
      return Acosh(a);
    default:
      return Atanh(a);
  }
}

}  // namespace

void RunComplexStep(Step step, const Operands& o) {
  for (Index i = 0; i < o.count; ++i) {
    const Complex a = static_cast<const Complex*>(o.a)[i], b = static_cast<const Complex*>(o.b)[i];
    static_cast<Complex*>(o.y)[i] = step != Step::kSelect    ? Apply(step, a, b)
                                    : a.re != 0 || a.im != 0 ? b
                                                             : static_cast<const Complex*>(o.c)[i];
  }
}

}  // namespace tfn
