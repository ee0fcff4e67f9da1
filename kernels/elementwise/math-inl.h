// Float32 functions on vectors, good to a few ulps. Like TensorFlow's, they flush denormals.
#include <cmath>

#include "commands/dense.gen.h"

#ifndef TFN_CONSTANT
namespace tfn {
#ifdef __wasm__
// V8 rebuilds a vector literal from integers at each use, in three instructions. A weak constant
// is opaque to the compilers, so it is loaded from memory, and outside the loop if there is room.
template <auto kValue>
__attribute__((weak)) extern const auto kConstant = kValue;
#else
template <auto kValue>
constexpr auto kConstant = kValue;
#endif
}  // namespace tfn
#define TFN_CONSTANT(value) Constant<float{value}>()
#endif

#if defined(TFN_ELEMENTWISE_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_ELEMENTWISE_MATH_INL_H_
#undef TFN_ELEMENTWISE_MATH_INL_H_
#else
#define TFN_ELEMENTWISE_MATH_INL_H_
#endif

TFN_SIMD_BEGIN

constexpr hn::RebindToSigned<DF> di;

template <auto kValue>
TFN_INLINE auto Constant() {
  return hn::Set(hn::ScalableTag<decltype(kValue)>(), kConstant<kValue>);
}

// Coefficients come lowest power first. The float32 ones are minimax fits.
template <auto kFirst, auto... kRest, typename V>
TFN_INLINE V Polynomial(V x) {
  if constexpr (sizeof...(kRest) == 0) {
    return Constant<kFirst>();
  } else {
    return hn::MulAdd(Polynomial<kRest...>(x), x, Constant<kFirst>());
  }
}

// NaN if either is; otherwise `a` on a tie.
template <typename V>
TFN_INLINE V Larger(V a, V b) {
  if constexpr (!hwy::IsFloat<hn::TFromV<V>>())
    return hn::Max(a, b);
  else
    return hn::Or(hn::Max(b, a), hn::VecFromMask(hn::DFromV<V>(), hn::IsEitherNaN(a, b)));
}

template <typename V>
TFN_INLINE V Smaller(V a, V b) {
  if constexpr (!hwy::IsFloat<hn::TFromV<V>>())
    return hn::Min(a, b);
  else
    return hn::Or(hn::Min(b, a), hn::VecFromMask(hn::DFromV<V>(), hn::IsEitherNaN(a, b)));
}

// These two pass on a NaN in `x`.
TFN_INLINE VF AtLeast(VF x, VF low) {
  return HWY_ARCH_X86 || HWY_ARCH_WASM ? hn::Max(low, x) : Larger(x, low);
}

// If the bounds cross, `low` wins.
TFN_INLINE VF Limit(VF x, VF low, VF high) {
  return AtLeast(HWY_ARCH_X86 || HWY_ARCH_WASM ? hn::Min(high, x) : Smaller(x, high), low);
}

TFN_INLINE VF Magnitude(VF x) { return hn::AndNot(TFN_CONSTANT(-0.0f), x); }
TFN_INLINE VF SignOf(VF x) { return hn::And(TFN_CONSTANT(-0.0f), x); }

constexpr float kLeastExponent = -87.3365402f;  // Its exp is the smallest normal number.

// exp(x) = power * exp(rest), with |rest| <= ln(2) / 2. From x = 88.38 the power is infinite.
struct ExpParts {
  VF power, rest;
};

TFN_INLINE ExpParts SplitExp(VF x) {
  // Adding 1.5 * 2^23 + 127 rounds, and leaves the biased exponent in the low bits.
  const VF rounder = TFN_CONSTANT(12583039.0f);
  const VF shifted = hn::MulAdd(x, TFN_CONSTANT(1.44269504f), rounder);
  const VF n = hn::Sub(shifted, rounder);
  const VF rest = hn::MulAdd(n, TFN_CONSTANT(-0.693145752f), x);
  return {hn::BitCast(df, hn::ShiftLeft<23>(hn::BitCast(di, shifted))),
          hn::MulAdd(n, TFN_CONSTANT(-1.42860677e-6f), rest)};
}

TFN_INLINE VF ExpOfRest(VF rest) {
  return Polynomial<1.0f, 0.999999702f, 0.499991506f, 0.166676357f, 0.0418979302f, 0.00829031412f>(
      rest);
}

// Also right for NaN, and for x up to 88.
TFN_INLINE VF ExpNonPositive(VF x) {
  const auto [power, rest] = SplitExp(x);
  return hn::IfThenZeroElse(hn::Lt(x, TFN_CONSTANT(kLeastExponent)),
                            hn::Mul(power, ExpOfRest(rest)));
}

// For |x| < 87.
TFN_INLINE VF Expm1InRange(VF x) {
  const auto [power, rest] = SplitExp(x);
  const VF curve =
      Polynomial<0.49999997f, 0.166665435f, 0.0416672006f, 0.008366514f, 0.00138825225f>(rest);
  return hn::MulAdd(power, hn::MulAdd(hn::Mul(rest, rest), curve, rest),
                    hn::Sub(power, TFN_CONSTANT(1)));
}

TFN_INLINE VF OnePlusExp(VF x) {
  const auto [power, rest] = SplitExp(Limit(x, TFN_CONSTANT(-80), TFN_CONSTANT(88.7f)));
  return hn::MulAdd(power, ExpOfRest(rest), TFN_CONSTANT(1));
}

TFN_INLINE VF Sigmoid(VF x) { return hn::Div(TFN_CONSTANT(1), OnePlusExp(hn::Neg(x))); }
TFN_INLINE VF Swish(VF x) { return hn::Div(x, OnePlusExp(hn::Neg(x))); }

TFN_INLINE VF Tanh(VF x) {
  const VF e = Expm1InRange(Limit(hn::Add(x, x), TFN_CONSTANT(-20), TFN_CONSTANT(20)));
  return hn::Or(hn::Div(e, hn::Add(e, TFN_CONSTANT(2))), SignOf(x));
}

TFN_INLINE VF HardSwish(VF x) {
  const VF gate = Limit(hn::Add(x, TFN_CONSTANT(3)), hn::Zero(df), TFN_CONSTANT(6));
  return hn::Mul(x, hn::Mul(gate, TFN_CONSTANT(1.0f / 6)));
}

// erfc(size * sqrt(2)), with a small absolute error. Its eighth root is nearly a polynomial, which
// saves an exponential and a division.
TFN_INLINE VF NormalTails(VF size) {
  VF root = Polynomial<1.0f, -0.199471042f, -0.139262825f, -0.0058945627f, 0.0263139606f,
                       0.00112207572f, -0.00415785564f, 0.00102815533f, -8.04622105e-5f>(size);
  root = hn::IfThenZeroElse(hn::Gt(size, TFN_CONSTANT(3)), root);
  root = hn::Mul(root, root);
  root = hn::Mul(root, root);
  return hn::Mul(root, root);
}

TFN_INLINE VF Gelu(VF x) {
  const VF half = hn::Mul(x, TFN_CONSTANT(0.5f)), tail = NormalTails(Magnitude(half));
  // Twice the normal distribution function: the tail below zero, and 2 - tail above.
  const VF base = hn::IfThenElseZero(hn::Gt(x, hn::Zero(df)), TFN_CONSTANT(2));
  return hn::Mul(half, Magnitude(hn::Sub(base, tail)));
}

TFN_INLINE VF GeluTanh(VF x) {
  const VF slope = Polynomial<-1.59576912f, -0.0713548163f>(hn::Mul(x, x));
  return hn::Div(x, OnePlusExp(hn::Mul(x, slope)));
}

// These write exactly `count` floats, and may work in place. The curve is neither none nor leaky.
void MapCurve(Curve curve, const float* x, float* y, Index count);
void SoftmaxRow(const float* x, float* y, Index count);

TFN_SIMD_END

#endif
