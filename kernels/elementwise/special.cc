// Series and continued fractions rather than fitted tables: they are slower, and far smaller.
#include "elementwise/special.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tfn {
namespace {

using std::numbers::pi;
constexpr double kEpsilon = 0x1p-53;
constexpr int kMostTerms = 5000;
// Asymptotic series are exact to a double from here on.
constexpr double kLarge = 15;
// B(2), B(4), ...
constexpr double kBernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                                 5. / 66, -691. / 2730, 7. / 6,  -3617. / 510};

// The x >= 0 with erf(x) = p. Its complement q is passed too, as one of them has lost digits.
double InvertErf(double p, double q) {
  if (!(q > 0)) return q == 0 ? INFINITY : NAN;
  // Winitzki's approximation, then Halley's iteration.
  const double log = p < 0.5 ? std::log1p(-p * p) : std::log(q * (2 - q));
  const double t = 4.3307 + log / 2;
  double x = std::sqrt(std::fabs(std::sqrt(t * t - log / 0.147) - t));
  for (int i = 0; i < 6; ++i) {
    const double miss = p < 0.5 ? std::erf(x) - p : q - std::erfc(x);
    const double step = miss / (2 * std::numbers::inv_sqrtpi * std::exp(-x * x));
    if (!std::isfinite(step)) break;
    x -= step / (1 + x * step);
    if (std::fabs(step) <= 1e-7 * x) break;
  }
  return x;
}

// What Stirling's formula lacks of log(gamma(x)), for a large x.
double StirlingRest(double x) {
  double sum = 0;
  for (int k = 8; k > 0; --k) sum = sum / (x * x) + kBernoulli[k - 1] / (2 * k * (2 * k - 1));
  return sum / x;
}

// Evaluates b0 + a1 / (b1 + a2 / (b2 + ...)) by Lentz's method.
class Fraction {
 public:
  explicit Fraction(double b0) : value_(b0), c_(b0) {}
  double value() const { return value_; }

  // False once further terms would change nothing.
  bool Extend(double a, double b) {
    d_ = 1 / NonZero(b + a * d_);
    c_ = NonZero(b + a / c_);
    value_ *= c_ * d_;
    return std::fabs(c_ * d_ - 1) > 2 * kEpsilon;
  }

 private:
  static double NonZero(double x) { return x == 0 ? 1e-300 : x; }
  double value_, c_, d_ = 0;
};

// x^a exp(-x) / gamma(a), without the cancellation of large logarithms.
double GammaDensity(double a, double x) {
  if (a < kLarge || x < a / 2) return std::exp(a * std::log(x) - x - Lgamma(a));
  const double excess = (x - a) / a;
  return std::sqrt(a / (2 * pi)) * std::exp(a * (std::log1p(excess) - excess) - StirlingRest(a));
}

}  // namespace

double Erfinv(double x) { return std::copysign(InvertErf(std::fabs(x), 1 - std::fabs(x)), x); }

double Ndtri(double p) {
  const double x = InvertErf(std::fabs(2 * p - 1), 2 * (p < 0.5 ? p : 1 - p));
  return std::numbers::sqrt2 * (p < 0.5 ? -x : x);
}

double Lgamma(double x) {
#if defined(_WIN32) || defined(__APPLE__)
  return std::lgamma(x);
#else
  int sign;
  return lgamma_r(x, &sign);
#endif
}

double Digamma(double x) {
  double sum = 0;
  if (x <= 0) {
    const double angle = pi * (x - std::rint(x));
    if (angle == 0) return NAN;
    sum = -pi * std::cos(angle) / std::sin(angle);
    x = 1 - x;
  }
  for (; x < 10; ++x) sum -= 1 / x;
  double series = 0;
  for (int k = 8; k > 0; --k) series = (series + kBernoulli[k - 1] / (2 * k)) / (x * x);
  return std::log(x) - 0.5 / x - series + sum;
}

double Zeta(double s, double q) {
  if (!(s > 1)) return s == 1 ? INFINITY : NAN;
  if (q <= 0) {
    if (s == INFINITY) return s;
    if (q == std::floor(q)) return std::fmod(s, 2) == 0 ? INFINITY : NAN;
    if (s != std::floor(s)) return NAN;
    // The terms from -1 down are those of two sums over positive numbers.
    const double fraction = q - std::floor(q);
    return Zeta(s, fraction) + std::pow(-1, s) * (Zeta(s, 1 - fraction) - Zeta(s, 1 - q));
  }
  double sum = 0, term;
  for (;; ++q) {
    term = std::pow(q, -s);
    if (!(term > sum * kEpsilon / 64)) return sum + term;
    if (q > kLarge + s) break;
    sum += term;
  }
  // The rest, by Euler and Maclaurin.
  sum += term * (q / (s - 1) + 0.5);
  term *= s / (2 * q);
  for (int k = 1; k <= 8; ++k) {
    sum += kBernoulli[k - 1] * term;
    term *= (s + 2 * k - 1) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * q * q);
  }
  return sum;
}

double Polygamma(double n, double x) {
  if (n < 0 || n != std::floor(n)) return NAN;
  if (n == 0) return Digamma(x);
  return std::pow(-1, n + 1) * std::exp(Lgamma(n + 1)) * Zeta(n + 1, x);
}

double ScaledBesselI(int order, double x) {
  const double size = std::fabs(x);
  const bool is_far = size > 20;
  double term = is_far  ? 1 / (std::sqrt(2 * pi) * std::sqrt(size))
                : order ? std::exp(-size) * size / 2
                        : std::exp(-size);
  double sum = term;
  for (int k = 1; std::fabs(term) > sum * kEpsilon; ++k) {
    term *= is_far ? ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size)
                   : x * x / (4 * k * (k + order));
    sum += term;
  }
  return order ? std::copysign(sum, x) : sum;
}

double IncompleteGamma(double a, double x, bool upper) {
  if (x == 0 && !upper) return 0;
  if (!(a > 0 && x >= 0)) return NAN;
  if (a == INFINITY) return upper && x < a;
  if (x == INFINITY) return !upper;
  if (x > a + 1) {
    Fraction fraction(x + 1 - a);
    for (int k = 1; k < kMostTerms && fraction.Extend(k * (a - k), x + 2 * k + 1 - a);) ++k;
    const double tail = GammaDensity(a, x) / fraction.value();
    return upper ? tail : 1 - tail;
  }
  double sum = 1, term = 1;
  for (int k = 1; k < kMostTerms && term > sum * kEpsilon; ++k) sum += term *= x / (a + k);
  // For a small a, log(gamma(a)) is large, and its rounding would show in 1 - head.
  const double head =
      sum * (a < 1 ? std::exp(a * std::log(x) - x - Lgamma(a + 1)) : GammaDensity(a, x) / a);
  return upper ? 1 - head : head;
}

double IncompleteGammaSlope(double a, double x) {
  if (x == 0) return 0;
  if (!(a > 0 && x > 0)) return NAN;
  if (a == INFINITY || x == INFINITY) return 0;
  // The same series and fraction, each with its derivative. The fraction is taken from its far end.
  double value = 1, slope = 0;
  if (x > a + 1) {
    for (int k = std::min<double>(kMostTerms, 150 + 4 * std::sqrt(a)); k > 0; --k) {
      slope = (k - k * (a - k) * slope / value) / value - 1;
      value = x + 2 * k - 1 - a + k * (a - k) / value;
    }
    return GammaDensity(a, x) / value * (slope / value + Digamma(a) - std::log(x));
  }
  double term = 1, harmonic = 0;
  for (int k = 1; k < kMostTerms && term > value * kEpsilon; ++k) {
    value += term *= x / (a + k);
    slope -= term * (harmonic += 1 / (a + k));
  }
  return GammaDensity(a, x) / a * (slope + value * (std::log(x) - Digamma(a + 1)));
}

double IncompleteBeta(double a, double b, double x) {
  if (a <= 0 || b <= 0 || !(x >= 0 && x <= 1)) return NAN;
  if (x == 0 || x == 1) return x;
  const double density =
      std::exp(a * std::log(x) + b * std::log1p(-x) + Lgamma(a + b) - Lgamma(a) - Lgamma(b));
  // The fraction converges quickly only below the mean.
  const bool mirrored = x > (a + 1) / (a + b + 2);
  const double p = mirrored ? b : a, q = mirrored ? a : b, t = mirrored ? 1 - x : x;
  Fraction fraction(1);
  for (int k = 1; k < kMostTerms; ++k) {
    const double m = k / 2, top = k % 2 ? -(p + m) * (p + q + m) : m * (q - m);
    if (!fraction.Extend(top * t / ((p + k - 1) * (p + k)), 1)) break;
  }
  const double part = density / (p * fraction.value());
  return mirrored ? 1 - part : part;
}

}  // namespace tfn
