// Float32 transcendental functions. The rarer ones call the commoner, to stay small.
#include "runtime/simd.h"

#include <numbers>

#include "elementwise/math-inl.h"
#include "elementwise/vector-steps-inl.h"

// A page downloads one copy of a shared function. Natively the call would cost more than its work.
#ifdef __wasm__
#define TFN_SHARED TFN_NOINLINE
#else
#define TFN_SHARED TFN_INLINE
#endif

TFN_SIMD_BEGIN
namespace {

TFN_INLINE VF One() { return TFN_CONSTANT(1); }
TFN_INLINE VF Half() { return TFN_CONSTANT(0.5f); }
TFN_INLINE VF Infinity() { return TFN_CONSTANT(INFINITY); }

TFN_INLINE VF ExpInline(VF x) {
  // Half of a power that may be 2^128, times twice the rest.
  const auto [power, rest] = SplitExp(hn::Min(TFN_CONSTANT(89), x));
  const auto carry = hn::IfThenElseZero(hn::RebindMask(di, hn::Gt(x, One())), hn::Set(di, 1 << 23));
  const VF lower = hn::BitCast(df, hn::Sub(hn::BitCast(di, power), carry));
  const VF higher = hn::BitCast(df, hn::Add(hn::BitCast(di, ExpOfRest(rest)), carry));
  const VF y = hn::IfThenZeroElse(hn::Lt(x, TFN_CONSTANT(kLeastExponent)), hn::Mul(lower, higher));
  return HWY_ARCH_X86 || HWY_ARCH_WASM ? y : hn::IfThenElse(hn::IsNaN(x), x, y);
}

TFN_SHARED VF Exp(VF x) { return ExpInline(x); }

TFN_INLINE VF Expm1(VF x) {
  const VF kept = Limit(x, TFN_CONSTANT(-80), TFN_CONSTANT(80));
  // Above 80 the -1 is lost, and exp(x) is exp(80) exp(x - 80).
  const VF excess = Limit(hn::Sub(x, kept), hn::Zero(df), TFN_CONSTANT(10));
  const VF y = hn::Or(Expm1InRange(kept), SignOf(x));
  if (HWY_LIKELY(hn::AllTrue(df, hn::Eq(x, kept)))) return y;
  return hn::MulAdd(y, Expm1InRange(excess), y);
}

// x = 2^n (1 + f), with 1 + f between the square roots of 1/2 and 2.
struct LogParts {
  VF n, f;
};

TFN_INLINE LogParts SplitLog(VF x) {
  const auto bits = hn::BitCast(di, x);
  const auto n = hn::ShiftRight<23>(hn::Sub(bits, hn::BitCast(di, TFN_CONSTANT(0.707106781f))));
  return {hn::ConvertTo(df, n),
          hn::Sub(hn::BitCast(df, hn::Sub(bits, hn::ShiftLeft<23>(n))), One())};
}

TFN_INLINE VF LogInline(VF x) {
  const auto [n, f] = SplitLog(x);
  const VF curve = Polynomial<-0.499999911f, 0.333339512f, -0.250017554f, 0.199620724f,
                              -0.165705085f, 0.149179742f, -0.143075183f, 0.0873483643f>(f);
  const VF y = hn::MulAdd(n, TFN_CONSTANT(0.693147181f), hn::MulAdd(hn::Mul(f, f), curve, f));
  const VF least = TFN_CONSTANT(0x1p-126f);
  const auto is_plain = hn::And(hn::Ge(x, least), hn::Lt(x, Infinity()));
  if (HWY_LIKELY(hn::AllTrue(df, is_plain))) return y;
  const VF edge = hn::IfThenElse(hn::Lt(Magnitude(x), least), hn::Neg(Infinity()), hn::Sqrt(x));
  return hn::IfThenElse(is_plain, y, edge);
}

TFN_INLINE VF Log1pInline(VF x) {
  // The ratio makes up for the rounding of 1 + x.
  const VF sum = hn::Add(One(), x), kept = hn::Sub(sum, One());
  const VF y = hn::Mul(LogInline(sum), hn::Div(x, kept));
  return hn::IfThenElse(hn::Or(hn::Eq(sum, One()), hn::Eq(x, Infinity())), x, y);
}

TFN_SHARED VF Log1p(VF x) { return Log1pInline(x); }

constexpr hn::Repartition<double, DF> dd;
using VD = hn::Vec<decltype(dd)>;

// (2^n (1 + f))^y to nine digits, so that a power which is a float comes out exactly.
TFN_INLINE VD WidePow(VD n, VD f, VD y) {
  using std::numbers::ln2;
  // log(1 + f) = 2 atanh(s)
  const VD s = hn::Div(f, hn::Add(f, Constant<2.0>())), z = hn::Mul(s, s), z2 = hn::Mul(z, z);
  const VD series =
      hn::MulAdd(Polynomial<2. / 3, 2. / 7, 2. / 11>(z2), z, Polynomial<2., 2. / 5, 2. / 9>(z2));
  const VD log = hn::MulAdd(n, Constant<ln2>(), hn::Mul(s, series));
  const VD t = hn::Min(Constant<200.0>(), hn::Max(Constant<-200.0>(), hn::Mul(y, log)));

  const VD rounder = Constant<0x1.8p52 + 1023>();
  const VD shifted = hn::MulAdd(t, Constant<1 / ln2>(), rounder);
  const VD r = hn::MulAdd(hn::Sub(shifted, rounder), Constant<-ln2>(), t), r2 = hn::Mul(r, r);
  const VD exp = hn::MulAdd(Polynomial<1., 1. / 6, 1. / 120, 1. / 5040>(r2), r,
                            Polynomial<1., 1. / 2, 1. / 24, 1. / 720, 1. / 40320>(r2));
  const auto power = hn::ShiftLeft<52>(hn::BitCast(hn::RebindToSigned<decltype(dd)>(), shifted));
  return hn::Mul(exp, hn::BitCast(dd, power));
}

VF Pow(VF x, VF y) {
  const auto is_square = hn::Eq(y, TFN_CONSTANT(2));
  if (hn::AllTrue(df, is_square)) return hn::Mul(x, x);
  const VF size = Magnitude(x), huge = TFN_CONSTANT(0x1p127f);
  const auto [n, f] = SplitLog(size);
  // Zero and infinity split as 2^-127 and 2^128, so of their exponent only the sign may count.
  // An infinite one would make NaN of 1^infinity.
  const auto is_zero = hn::Lt(size, TFN_CONSTANT(0x1p-126f));
  const VF exponent = hn::IfThenElse(hn::Or(is_zero, hn::Eq(size, Infinity())),
                                     hn::Or(huge, SignOf(y)), Limit(y, hn::Neg(huge), huge));
  constexpr hn::Half<DF> half;
  const VD lower = WidePow(hn::PromoteLowerTo(dd, n), hn::PromoteLowerTo(dd, f),
                           hn::PromoteLowerTo(dd, exponent));
  const VD upper = WidePow(hn::PromoteUpperTo(dd, n), hn::PromoteUpperTo(dd, f),
                           hn::PromoteUpperTo(dd, exponent));
  const VF result = hn::Combine(df, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));

  const VF halved = hn::Mul(y, Half());
  const auto is_whole = hn::Eq(y, hn::Round(y)), is_even = hn::Eq(halved, hn::Round(halved));
  const auto is_imaginary = hn::AndNot(hn::Or(is_whole, is_zero),
                                       hn::And(hn::Lt(x, hn::Zero(df)), hn::Lt(size, Infinity())));
  const VF nan = hn::VecFromMask(df, hn::Or(is_imaginary, hn::IsEitherNaN(x, y)));
  const VF sign = hn::IfThenElseZero(hn::AndNot(is_even, is_whole), SignOf(x));
  // A square is rounded alike whatever the exponents beside it.
  const VF power = hn::IfThenElse(is_square, hn::Mul(x, x), hn::Or3(result, sign, nan));
  return hn::IfThenElse(hn::Or(hn::Eq(x, One()), hn::Eq(y, hn::Zero(df))), One(), power);
}

constexpr float kLargestAngle = 8192;

// Mends only the lanes that need it, so that a large angle changes no other's bits.
TFN_COLD VF WithLargeAngles(VF x, int quarters, VF y) {
  float angles[kLanes], sines[kLanes];
  hn::StoreU(Magnitude(x), df, angles);
  hn::StoreU(y, df, sines);
  for (Index i = 0; i < kLanes; ++i) {
    const double angle = angles[i];
    if (angle > kLargestAngle) sines[i] = quarters ? std::cos(angle) : std::sin(angle);
  }
  return hn::LoadU(df, sines);
}

// The sine of |x| + quarters * pi / 2, for no quarter or one.
TFN_SHARED VF SineAhead(VF x, int quarters) {
  VF rest = Magnitude(x);
  const VF rounder = TFN_CONSTANT(12582912.0f);
  const VF shifted = hn::MulAdd(rest, TFN_CONSTANT(0.636619772f), rounder);
  const VF n = hn::Sub(shifted, rounder);
  // Parts of pi / 2 that are short enough for their products to be exact.
  rest = hn::MulAdd(n, TFN_CONSTANT(-0x1.92p0f), rest);
  rest = hn::MulAdd(n, TFN_CONSTANT(-0x1.fb4p-12f), rest);
  rest = hn::MulAdd(n, TFN_CONSTANT(-0x1.444p-24f), rest);
  rest = hn::MulAdd(n, TFN_CONSTANT(-0x1.68c234p-39f), rest);
  const VF z = hn::Mul(rest, rest);
  const VF sine = hn::MulAdd(hn::Mul(rest, z),
                             Polynomial<-0.166666538f, 0.00833212864f, -0.000195104483f>(z), rest);
  const VF cosine = Polynomial<1.0f, -0.5f, 0.0416666195f, -0.00138866727f, 2.43817558e-5f>(z);
  const auto quadrant = hn::Add(hn::BitCast(di, shifted), hn::Set(di, quarters));
  const VF y = hn::IfNegativeThenElse(hn::BitCast(df, hn::ShiftLeft<31>(quadrant)), cosine, sine);
  const VF result = hn::Xor(y, SignOf(hn::BitCast(df, hn::ShiftLeft<30>(quadrant))));
  const auto is_large = hn::Gt(Magnitude(x), TFN_CONSTANT(kLargestAngle));
  return HWY_LIKELY(hn::AllFalse(df, is_large)) ? result : WithLargeAngles(x, quarters, result);
}

VF Sin(VF x, VF) { return hn::Xor(SineAhead(x, 0), SignOf(x)); }
VF Cos(VF x, VF) { return SineAhead(x, 1); }
VF Tan(VF x, VF) { return hn::Div(Sin(x, x), Cos(x, x)); }

TFN_SHARED VF Atan2(VF y, VF x) {
  const VF rise = Magnitude(y), run = Magnitude(x);
  VF t = hn::Div(Smaller(rise, run), Larger(rise, run));
  // Two infinities lie on the diagonal, and two zeros on the axis.
  t = hn::IfThenElse(hn::Eq(rise, run), hn::IfThenElseZero(hn::Gt(run, hn::Zero(df)), One()), t);
  const VF z = hn::Mul(t, t);
  const VF curve = Polynomial<-0.333331674f, 0.199941367f, -0.142142087f, 0.106789395f,
                              -0.0758057609f, 0.0435535163f, -0.0165811684f, 0.00297458656f>(z);
  VF angle = hn::MulAdd(hn::Mul(t, z), curve, t);
  angle = hn::IfThenElse(hn::Gt(rise, run), hn::Sub(TFN_CONSTANT(1.57079633f), angle), angle);
  angle = hn::IfNegativeThenElse(x, hn::Sub(TFN_CONSTANT(3.14159265f), angle), angle);
  return hn::Or(angle, SignOf(y));
}

TFN_INLINE VF OtherSide(VF x) { return hn::Sqrt(hn::Mul(hn::Sub(One(), x), hn::Add(One(), x))); }

VF Atan(VF x, VF) { return Atan2(x, One()); }
VF Asin(VF x, VF) { return Atan2(x, OtherSide(x)); }
VF Acos(VF x, VF) { return Atan2(OtherSide(x), x); }

// Both go by half the argument, so that they overflow no sooner than the result does.
VF Sinh(VF x, VF) {
  const VF less_one = Expm1(hn::Mul(Magnitude(x), Half())), root = hn::Add(less_one, One());
  const VF inverse = hn::Div(One(), root);
  const VF difference = hn::Add(less_one, hn::IfThenElse(hn::Lt(less_one, TFN_CONSTANT(1e9f)),
                                                         hn::Mul(less_one, inverse), One()));
  return hn::Or(hn::Mul(difference, hn::Mul(hn::Add(root, inverse), Half())), SignOf(x));
}

VF Cosh(VF x, VF) {
  const VF root = Exp(hn::Mul(Magnitude(x), Half()));
  const VF half = hn::Mul(hn::Mul(root, Half()), root);
  return hn::Add(half, hn::Div(TFN_CONSTANT(0.25f), half));
}

// log1p(excess); or log(2x), where x is so large that the two agree and `excess` may overflow.
TFN_SHARED VF LogOfExcess(VF x, VF excess) {
  const auto is_large = hn::Gt(x, TFN_CONSTANT(1e9f));
  return hn::Add(Log1p(hn::IfThenElse(is_large, x, excess)),
                 hn::IfThenElseZero(is_large, TFN_CONSTANT(0.693147181f)));
}

VF Asinh(VF x, VF) {
  const VF size = Magnitude(x), z = hn::Mul(x, x);
  const VF excess = hn::Add(size, hn::Div(z, hn::Add(One(), hn::Sqrt(hn::Add(One(), z)))));
  return hn::Or(LogOfExcess(size, excess), SignOf(x));
}

VF Acosh(VF x, VF) {
  const VF t = hn::Sub(x, One());
  return LogOfExcess(x, hn::MulAdd(hn::Sqrt(t), hn::Sqrt(hn::Add(x, One())), t));
}

VF Atanh(VF x, VF) {
  const VF size = Magnitude(x), ratio = hn::Div(size, hn::Sub(One(), size));
  return hn::Or(hn::Mul(Log1p(hn::Add(ratio, ratio)), Half()), SignOf(x));
}

VF Erfc(VF x, VF) {
  const VF size = Limit(Magnitude(x), hn::Zero(df), TFN_CONSTANT(9.3f));
  const VF t = hn::Div(One(), hn::MulAdd(size, Half(), One()));
  const VF curve =
      Polynomial<1.0f, 1.25675273f, 0.486269623f, -0.214555874f, -0.117682599f, 0.0260907356f,
                 -0.145149291f, -0.18520914f, -0.0582699701f>(hn::Sub(t, One()));
  // The square of the leading bits is exact, and exp would magnify an error in it.
  const VF head = hn::BitCast(df, hn::ShiftLeft<15>(hn::ShiftRight<15>(hn::BitCast(di, size))));
  const VF bell = hn::Mul(ExpNonPositive(hn::Neg(hn::Mul(head, head))),
                          Exp(hn::Mul(hn::Sub(head, size), hn::Add(head, size))));
  const VF y =
      hn::IfThenZeroElse(hn::Gt(size, TFN_CONSTANT(9.1945f)), hn::Mul(bell, hn::Mul(t, curve)));
  return hn::IfThenElse(hn::Lt(x, hn::Zero(df)), hn::Sub(TFN_CONSTANT(2), y), y);
}

TFN_INLINE VF Erf(VF x) {
  const VF size = Magnitude(x);
  const VF near = Polynomial<1.12837911f, -0.37612626f, 0.112836003f, -0.0268544443f,
                             0.00518953567f, -0.000802084222f, 7.88912294e-5f>(hn::Mul(x, x));
  const VF far =
      hn::Or(hn::Sub(One(), NormalTails(hn::Mul(size, TFN_CONSTANT(0.707106781f)))), SignOf(x));
  return hn::IfThenElse(hn::Lt(size, One()), hn::Mul(x, near), far);
}

TFN_SHARED bool MapCalling(VF (*function)(VF, VF), const Operands& o) {
  const float *a = static_cast<const float*>(o.a), *b = static_cast<const float*>(o.b);
  float* y = static_cast<float*>(o.y);
  for (Index i = 0, count = o.count; i < count; i += kLanes) {
    hn::StoreU(function(hn::LoadU(df, a + i), hn::LoadU(df, b + i)), df, y + i);
  }
  return true;
}

// Writes whole vectors.
template <VF (*kFunction)(VF)>
TFN_NOINLINE void MapInline(const float* x, float* y, Index count) {
  for (Index i = 0; i < count; i += kLanes) hn::StoreU(kFunction(hn::LoadU(df, x + i)), df, y + i);
}

constexpr void (*kCurves[])(const float*, float*, Index) = {
    MapInline<Sigmoid>,   MapInline<Tanh>, MapInline<Swish>,
    MapInline<HardSwish>, MapInline<Gelu>, MapInline<GeluTanh>};

template <typename Enum>
constexpr int CurveIndex(Enum curve) {
  return static_cast<int>(curve) - static_cast<int>(Enum::kSigmoid);
}

static_assert(CurveIndex(Step::kTanh) == CurveIndex(Curve::kTanh) &&
              CurveIndex(Step::kSwish) == CurveIndex(Curve::kSwish) &&
              CurveIndex(Step::kGelu) == CurveIndex(Curve::kGelu) &&
              CurveIndex(Step::kGeluTanh) == CurveIndex(Curve::kGeluTanh));

}  // namespace

void MapCurve(Curve curve, const float* x, float* y, Index count) {
  const auto map = kCurves[CurveIndex(curve)];
  const Index whole = count / kLanes * kLanes;
  map(x, y, whole);
  if (whole == count) return;
  float last[kLanes];
  map(x + whole, last, kLanes);
  hn::StoreN(hn::LoadU(df, last), df, y + whole, count - whole);
}

bool RunFloatFunction(Step step, const Operands& o) {
  const float* x = static_cast<const float*>(o.a);
  float* y = static_cast<float*>(o.y);
  switch (step) {
    using enum Step;
    case kSigmoid ... kGeluTanh:
      return kCurves[CurveIndex(step)](x, y, o.count), true;
    case kExp:
      return MapInline<ExpInline>(x, y, o.count), true;
    case kLog:
      return MapInline<LogInline>(x, y, o.count), true;
    case kExpm1:
      return MapInline<Expm1>(x, y, o.count), true;
    case kLog1p:
      return MapInline<Log1pInline>(x, y, o.count), true;
    case kSin:
      return MapCalling(Sin, o);
    case kCos:
      return MapCalling(Cos, o);
    case kTan:
      return MapCalling(Tan, o);
    case kAsin:
      return MapCalling(Asin, o);
    case kAcos:
      return MapCalling(Acos, o);
    case kAtan:
      return MapCalling(Atan, o);
    case kAtan2:
      return MapCalling(Atan2, o);
    case kSinh:
      return MapCalling(Sinh, o);
    case kCosh:
      return MapCalling(Cosh, o);
    case kAsinh:
      return MapCalling(Asinh, o);
    case kAcosh:
      return MapCalling(Acosh, o);
    case kAtanh:
      return MapCalling(Atanh, o);
    case kErf:
      return MapInline<Erf>(x, y, o.count), true;
    case kPow:
      return MapCalling(Pow, o);
    case kErfc:
      return MapCalling(Erfc, o);
    default:
      return false;
  }
}

TFN_SIMD_END
