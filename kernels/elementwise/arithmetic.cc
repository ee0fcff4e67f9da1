// The steps that are one or two vector instructions, and the common casts.
#include "runtime/simd.h"

#include "elementwise/math-inl.h"
#include "elementwise/vector-steps-inl.h"

TFN_SIMD_BEGIN
namespace {

// Only float32 is worth the bytes that unrolling takes.
template <typename T, typename Function>
TFN_INLINE bool Map(const Operands& o, const Function& f) {
  constexpr hn::ScalableTag<T> d;
  constexpr Index lanes = hn::MaxLanes(d), group = hwy::IsSame<T, float>() ? kStepGroup : lanes;
  constexpr Index vectors = group / lanes;
  T* y = static_cast<T*>(o.y);
  const T *a = static_cast<const T*>(o.a), *b = static_cast<const T*>(o.b);
  const T *c = static_cast<const T*>(o.c), *end = y + o.count;
  const int moving = hwy::IsSame<T, float>() ? ~o.uniform : ~0;
  int stale = ~0;
  hn::Vec<decltype(d)> held[3][vectors] = {};
  const auto refresh = [&](int operand, const T*& from) HWY_ATTR __attribute__((always_inline)) {
    // With narrow vectors loads set the pace, and a branch costs less than a uniform operand's
    // four.
    if (vectors >= 4 && !(stale >> operand & 1)) return;
    TFN_UNROLL
    for (Index i = 0; i < vectors; ++i) held[operand][i] = hn::LoadU(d, from + i * lanes);
    from += vectors >= 4 || moving >> operand & 1 ? group : 0;
  };
#ifndef __wasm__
#pragma GCC unroll 4
#endif
  do {
    refresh(0, a), refresh(1, b), refresh(2, c);
    stale = moving;
    TFN_UNROLL
    for (Index i = 0; i < vectors; ++i) {
      hn::StoreU(f(held[0][i], held[1][i], held[2][i]), d, y + i * lanes);
    }
  } while ((y += group) < end);
  return true;
}

#define TFN_STEP(name, result) \
  case Step::name:             \
    return Map<T>(             \
        o, [&](V a, [[maybe_unused]] V b, [[maybe_unused]] V c) HWY_ATTR { return result; })

template <typename T>
TFN_NOINLINE bool Arithmetic(Step step, const Operands& o) {
  constexpr hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const V one = hn::Set(d, 1);
  switch (step) {
    TFN_STEP(kAdd, hn::Add(a, b));
    TFN_STEP(kSub, hn::Sub(a, b));
    TFN_STEP(kMul, hn::Mul(a, b));
    TFN_STEP(kMin, Smaller(a, b));
    TFN_STEP(kMax, Larger(a, b));

    TFN_STEP(kEqual, hn::IfThenElseZero(hn::Eq(a, b), one));
    TFN_STEP(kNotEqual, hn::IfThenZeroElse(hn::Eq(a, b), one));
    TFN_STEP(kLess, hn::IfThenElseZero(hn::Lt(a, b), one));
    TFN_STEP(kLessEqual, hn::IfThenElseZero(hn::Le(a, b), one));
    TFN_STEP(kSelect, hn::IfThenElse(hn::Eq(a, hn::Zero(d)), c, b));
    default:
      break;
  }
  if constexpr (hwy::IsSame<T, float>()) {
    // A clamp's bounds are scalars.
    const V low = hn::Set(d, *static_cast<const T*>(o.b)),
            high = hn::Set(d, *static_cast<const T*>(o.c));
    const V sign = TFN_CONSTANT(-0.0f);
    switch (step) {
      TFN_STEP(kClamp, Limit(a, low, high));
      TFN_STEP(kRelu, AtLeast(a, hn::Zero(d)));
      TFN_STEP(kLeaky, hn::IfThenElse(hn::Gt(a, hn::Zero(d)), b, hn::Mul(b, c)));
      TFN_STEP(kSquare, hn::Mul(a, a));
      TFN_STEP(kSquareThenSub, hn::Sub(hn::Mul(a, a), c));
      TFN_STEP(kSquareThenMul, hn::Mul(hn::Mul(a, a), c));
      TFN_STEP(kTowards, hn::Add(hn::Mul(hn::Sub(a, c), b), c));
      TFN_STEP(kTowardsSquare, hn::Add(hn::Mul(hn::Sub(hn::Mul(a, a), c), b), c));
      TFN_STEP(kMulThenAdd, hn::Add(hn::Mul(a, b), c));
      TFN_STEP(kMulThenSub, hn::Sub(hn::Mul(a, b), c));
      TFN_STEP(kMulThenSubFrom, hn::Sub(c, hn::Mul(a, b)));
      TFN_STEP(kMulThenMul, hn::Mul(hn::Mul(a, b), c));
      TFN_STEP(kAddThenMul, hn::Mul(hn::Add(a, b), c));
      TFN_STEP(kSubThenMul, hn::Mul(hn::Sub(a, b), c));
      TFN_STEP(kDivThenSubFrom, hn::Sub(c, hn::Div(a, b)));
      TFN_STEP(kSqrtThenAdd, hn::Add(hn::Sqrt(a), c));
      TFN_STEP(kLessThenMul, hn::Mul(hn::IfThenElseZero(hn::Lt(a, b), one), c));
      TFN_STEP(kAbsThenLess, hn::IfThenElseZero(hn::Lt(hn::AndNot(sign, a), c), one));
      TFN_STEP(kNeg, hn::Xor(a, sign));
      TFN_STEP(kAbs, hn::AndNot(sign, a));
      default:
        break;
    }
  } else {
    switch (step) {
      TFN_STEP(kNeg, hn::Neg(a));
      TFN_STEP(kAbs, hn::Abs(a));
      default:
        break;
    }
  }
  if constexpr (hwy::IsFloat<T>()) {
    switch (step) {
      TFN_STEP(kDiv, hn::Div(a, b));
      TFN_STEP(kSqrt, hn::Sqrt(a));
      TFN_STEP(kFloor, hn::Floor(a));
      TFN_STEP(kCeil, hn::Ceil(a));
      TFN_STEP(kTrunc, hn::Trunc(a));
      TFN_STEP(kRound, hn::Round(a));
      default:
        return false;
    }
  } else {
    switch (step) {
      TFN_STEP(kAnd, hn::And(a, b));
      TFN_STEP(kOr, hn::Or(a, b));
      TFN_STEP(kXor, hn::Xor(a, b));
      default:
        return false;
    }
  }
}

#undef TFN_STEP

template <typename From, typename To, typename Function>
TFN_INLINE bool Cast(const Operands& o, const Function& f) {
  const From* x = static_cast<const From*>(o.a);
  To* y = static_cast<To*>(o.y);
  for (Index i = 0, count = o.count; i < count; i += kLanes) {
    hn::StoreU(f(hn::LoadU(hn::Rebind<From, DF>(), x + i)), hn::Rebind<To, DF>(), y + i);
  }
  return true;
}

constexpr hn::Rebind<hwy::float16_t, DF> dh;
using VH = hn::Vec<decltype(dh)>;

#if HWY_TARGET <= HWY_AVX2
TFN_INLINE VF FromHalf(VH v) { return hn::PromoteTo(df, v); }
TFN_INLINE VH ToHalf(VF v) { return hn::DemoteTo(dh, v); }
#else
// Where the processor has no such instructions, Highway's stand-ins lose infinities and NaN.
constexpr hn::Rebind<uint16_t, DF> d16;
constexpr int32_t kRebias = (127 - 15) << 23;

TFN_INLINE VF FromHalf(VH v) {
  const auto bits = hn::PromoteTo(di, hn::BitCast(d16, v));
  const auto size = hn::And(bits, Constant<0x7fff>());
  const auto to_top = hn::IfThenElseZero(hn::Gt(size, Constant<0x7bff>()), Constant<kRebias>());
  const auto normal = hn::Add(hn::Add(hn::ShiftLeft<13>(size), Constant<kRebias>()), to_top);
  const VF denormal = hn::Mul(hn::ConvertTo(df, size), TFN_CONSTANT(0x1p-24f));
  const auto is_denormal = hn::Lt(denormal, TFN_CONSTANT(0x1p-14f));
  return hn::Or(hn::IfThenElse(is_denormal, denormal, hn::BitCast(df, normal)),
                SignOf(hn::BitCast(df, hn::ShiftLeft<16>(bits))));
}

TFN_INLINE VH ToHalf(VF v) {
  const VF size = hn::Min(Magnitude(v), TFN_CONSTANT(65536));
  // Adding 2^13 times a number's power of two rounds it to 11 bits, and leaves them in the lowest.
  const VF power = hn::Max(hn::And(size, TFN_CONSTANT(INFINITY)), TFN_CONSTANT(0x1p-14f));
  const VF rounder = hn::Mul(power, TFN_CONSTANT(0x1p13f));
  const auto digits = hn::Sub(hn::BitCast(di, hn::Add(size, rounder)), hn::BitCast(di, rounder));
  const auto exponent = hn::Sub(hn::BitCast(di, power), Constant<kRebias + (1 << 23)>());
  const auto bits = hn::IfThenElse(hn::RebindMask(di, hn::IsNaN(v)), Constant<0x7e00>(),
                                   hn::Add(hn::ShiftRight<13>(exponent), digits));
  const auto sign = hn::And(hn::ShiftRight<16>(hn::BitCast(di, v)), Constant<0x8000>());
  return hn::BitCast(dh, hn::DemoteTo(d16, hn::Or(bits, sign)));
}
#endif

constexpr int Pair(DType from, DType to) {
  return static_cast<int>(from) << 8 | static_cast<int>(to);
}

}  // namespace

bool RunArithmetic(Step step, DType dtype, const Operands& o) {
  switch (dtype) {
    case DType::kFloat32:
      return Arithmetic<float>(step, o);
    case DType::kFloat64:
      return Arithmetic<double>(step, o);
    case DType::kInt32:
      return Arithmetic<int32_t>(step, o);
    case DType::kUint64:
      if (step == Step::kMin || step == Step::kMax) return false;
      if (step == Step::kLess || step == Step::kLessEqual) return false;
      [[fallthrough]];
    case DType::kInt64:
      return Arithmetic<int64_t>(step, o);
    default:
      return false;
  }
}

bool RunVectorCast(DType from, DType to, const Operands& o) {
  using enum DType;
  using VI = hn::Vec<decltype(di)>;
  constexpr hn::Rebind<uint8_t, DF> d8;
  const VI one = hn::Set(di, 1);
  const auto low_bytes = [&](VI v) HWY_ATTR {
    return hn::TruncateTo(d8, hn::BitCast(hn::RebindToUnsigned<DF>(), v));
  };
  // NaN and whatever is out of range become the lowest integer, as TensorFlow's do on x86.
  const auto whole = [&](VF v) HWY_ATTR {
    if (HWY_ARCH_X86) return hn::ConvertInRangeTo(di, v);
    const auto fits = hn::RebindMask(di, hn::Lt(v, TFN_CONSTANT(0x1p31f)));
    return hn::IfThenElse(fits, hn::ConvertTo(di, v), hn::ShiftLeft<31>(one));
  };
  switch (Pair(from == kBool ? kUint8 : from, to)) {
    case Pair(kUint8, kInt32):
      return Cast<uint8_t, int32_t>(o, [](auto v) HWY_ATTR { return hn::PromoteTo(di, v); });
    case Pair(kUint8, kFloat32):
      return Cast<uint8_t, float>(
          o, [](auto v) HWY_ATTR { return hn::ConvertTo(df, hn::PromoteTo(di, v)); });
    case Pair(kInt32, kFloat32):
      return Cast<int32_t, float>(o, [](VI v) HWY_ATTR { return hn::ConvertTo(df, v); });
    case Pair(kInt32, kUint8):
      return Cast<int32_t, uint8_t>(o, low_bytes);
    case Pair(kInt32, kBool):
      return Cast<int32_t, uint8_t>(o, [&](VI v) HWY_ATTR {
        return low_bytes(hn::IfThenZeroElse(hn::Eq(v, hn::Zero(di)), one));
      });
    case Pair(kFloat32, kBool):
      return Cast<float, uint8_t>(o, [&](VF v) HWY_ATTR {
        return low_bytes(hn::IfThenZeroElse(hn::RebindMask(di, hn::Eq(v, hn::Zero(df))), one));
      });
    case Pair(kFloat32, kInt32):
      return Cast<float, int32_t>(o, whole);
    case Pair(kFloat32, kUint8):
      return Cast<float, uint8_t>(o, [&](VF v) HWY_ATTR { return low_bytes(whole(v)); });
    case Pair(kFloat16, kFloat32):
      return Cast<hwy::float16_t, float>(o, FromHalf);
    case Pair(kBfloat16, kFloat32):
      return Cast<hwy::bfloat16_t, float>(o, [](auto v) HWY_ATTR { return hn::PromoteTo(df, v); });
    case Pair(kFloat32, kFloat16):
      return Cast<float, hwy::float16_t>(o, ToHalf);
    case Pair(kFloat32, kBfloat16):
      return Cast<float, hwy::bfloat16_t>(
          o, [](VF v) HWY_ATTR { return hn::DemoteTo(hn::Rebind<hwy::bfloat16_t, DF>(), v); });
    case Pair(kFloat32, kFloat32):
    case Pair(kInt32, kInt32):
      return Cast<int32_t, int32_t>(o, [](VI v) HWY_ATTR { return v; });
    default:
      return false;
  }
}

TFN_SIMD_END
