// Steps on real numbers and integers, one element at a time and in 64 bits.
#include <bit>
#include <cfloat>
#include <cmath>
#include <optional>

#include "elementwise/special.h"
#include "elementwise/step.h"
#include "runtime/denormals.h"

namespace tfn {
namespace {

using enum Step;

double Mod(double a, double b, bool is_float32) {
  // For float32 operands and a modest quotient every operation here is exact, and fmod is slow.
  const double quotient = std::trunc(a / b);
  if (is_float32 && std::fabs(quotient) < 0x1p24 && std::isfinite(b)) {
    return std::copysign(a - quotient * b, a);
  }
  return std::fmod(a, b);
}

template <typename Float, typename Bits>
Float NextAfter(Float a, Float b) {
  if (a == b || a != a || b != b) return a != a ? a : b;
  if (a == 0) return std::copysign(std::bit_cast<Float>(Bits{1}), b);
  return std::bit_cast<Float>(std::bit_cast<Bits>(a) + ((a < b) == (a > 0) ? 1 : -1));
}

double Real(Step step, double a, double b, double c, bool is_float32) {
  switch (step) {
    case kMod:
      return Mod(a, b, is_float32);
    case kFloorMod: {
      const double rest = Mod(a, b, is_float32);
      // To TensorFlow's comparison a denormal rest is zero.
      const bool is_zero = std::fabs(rest) < (is_float32 ? FLT_MIN : DBL_MIN);
      return !is_zero && (b < 0) != (rest < 0) ? rest + b : rest;
    }
    case kSigmoid:
      return 1 / (1 + std::exp(-a));
    case kTanh:
      return std::tanh(a);
    case kExp:
      return std::exp(a);
    case kExpm1:
      return std::expm1(a);
    case kLog:
      return std::log(a);
    case kLog1p:
      return std::log1p(a);
    case kPow:
      return std::pow(a, b);
    case kSin:
      return std::sin(a);
    case kCos:
      return std::cos(a);
    case kTan:
      return std::sin(a) / std::cos(a);
    case kAsin:
      return std::atan2(a, std::sqrt((1 - a) * (1 + a)));
    case kAcos:
      return std::atan2(std::sqrt((1 - a) * (1 + a)), a);
    case kAtan:
      return std::atan(a);
    case kAtan2:
      return std::atan2(a, b);
    case kSinh:
      return std::sinh(a);
    case kCosh:
      return std::cosh(a);
    case kAsinh:
      return std::asinh(a);
    case kAcosh:
      return a < 1 ? NAN : std::acosh(a);
    case kAtanh:
      return std::atanh(a);
    case kErf:
      return std::erf(a);
    case kErfc:
      return std::erfc(a);
    case kErfinv:
      return Erfinv(a);
    case kNdtri:
      return Ndtri(a);
    case kLgamma:
      return Lgamma(a);
    case kDigamma:
      return Digamma(a);
    case kBesselI0e:
      return ScaledBesselI(0, a);
    case kBesselI1e:
      return ScaledBesselI(1, a);
    case kIgamma:
      return IncompleteGamma(a, b, false);
    case kIgammac:
      return IncompleteGamma(a, b, true);
    case kIgammaGradA:
      return IncompleteGammaSlope(a, b);
    case kBetainc:
      return IncompleteBeta(a, b, c);
    case kZeta:
      return Zeta(a, b);
    case kPolygamma:
      return Polygamma(a, b);
    case kNextAfter:
      return is_float32 ? NextAfter<float, uint32_t>(a, b) : NextAfter<double, uint64_t>(a, b);
    case kKeepBits: {
      const uint64_t mask = ~uint64_t{0} << (52 - static_cast<int>(b));
      return a != a ? a : std::bit_cast<double>(std::bit_cast<uint64_t>(a) & mask);
    }
    default:
      return a;
  }
}

// `b` is not zero in a division, nor negative in a power, and a shift is within the width.
TFN_INLINE int64_t Integer(Step step, int64_t a, int64_t b, bool is_unsigned) {
  const uint64_t ua = a, ub = b;
  const bool is_less = is_unsigned ? ua < ub : a < b;
  switch (step) {
    case kMin:
      return is_less ? a : b;
    case kMax:
      return is_less ? b : a;
    case kLess:
      return is_less;
    case kLessEqual:
      return is_less || a == b;
    case kShiftLeft:
      return ua << b;
    case kShiftRight:
      return is_unsigned ? ua >> b : a >> b;
    case kCountBits:
      return std::popcount(ua << (64 - b));
    case kPow: {
      int64_t power = 1;
      for (; b > 0; b >>= 1, a *= a) power *= b & 1 ? a : 1;
      return power;
    }
    default: {
      // The lowest integer over -1 wraps around, where the instruction would trap.
      int64_t quotient = is_unsigned ? ua / ub : b == -1 ? -a : a / b;
      const bool floors = step == kFloorDiv || step == kFloorMod;
      quotient -= floors && !is_unsigned && (a ^ b) < 0 && quotient * b != a;
      return step == kDiv || step == kFloorDiv ? quotient : a - quotient * b;
    }
  }
}

template <typename Narrow, typename Wide>
TFN_INLINE Wide Get(const void* x, Index i, bool is_narrow) {
  return is_narrow ? static_cast<const Narrow*>(x)[i] : static_cast<const Wide*>(x)[i];
}

template <typename Narrow, typename Wide>
TFN_INLINE void Put(void* y, Index i, bool is_narrow, Wide value) {
  if (is_narrow)
    static_cast<Narrow*>(y)[i] = value;
  else
    static_cast<Wide*>(y)[i] = value;
}

}  // namespace

bool RunRealStep(Step step, DType dtype, const Operands& o) {
  // These work on the bits in TensorFlow, and so see denormals there too.
  std::optional<FlushDenormals> mode;
  if (step == kNextAfter || step == kMod || step == kFloorMod || step == kLgamma) {
    mode.emplace(false);
  }
  const bool narrow = dtype == DType::kFloat32;
  constexpr auto get = Get<float, double>;
  for (Index i = 0; i < o.count; ++i) {
    const double y =
        Real(step, get(o.a, i, narrow), get(o.b, i, narrow), get(o.c, i, narrow), narrow);
    if (step == kCheckFinite && !std::isfinite(y)) return false;
    Put<float>(o.y, i, narrow, y);
  }
  return true;
}

bool RunIntegerStep(Step step, DType dtype, const Operands& o) {
  const bool narrow = dtype == DType::kInt32, is_unsigned = dtype == DType::kUint64;
  const bool divides = step == kDiv || (step >= kMod && step <= kFloorDiv);
  const auto [y, x, other, third, count, uniform] = o;
  for (Index i = 0; i < count; ++i) {
    const int64_t a = Get<int32_t, int64_t>(x, i, narrow),
                  b = Get<int32_t, int64_t>(other, i, narrow);
    if (divides ? b == 0 : step == kPow && b < 0) return false;
    Put<int32_t>(y, i, narrow, Integer(step, a, b, is_unsigned));
  }
  return true;
}

}  // namespace tfn
