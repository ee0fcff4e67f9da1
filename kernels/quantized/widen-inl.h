// Loads narrow numbers as float32.
#include "quantized/levels-inl.h"

#if defined(TFN_QUANTIZED_WIDEN_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_QUANTIZED_WIDEN_INL_H_
#undef TFN_QUANTIZED_WIDEN_INL_H_
#else
#define TFN_QUANTIZED_WIDEN_INL_H_
#endif

TFN_SIMD_BEGIN

using Half = hwy::float16_t;

// Exactly, and two vectors at a time.
template <typename T>
TFN_INLINE void Widen(const T* from, VF& first, VF& second) {
  const hn::Rebind<T, DF> narrow;
  if constexpr (!std::is_same_v<T, Half>) {
    first = hn::ConvertTo(df, hn::PromoteTo(d32, hn::LoadU(narrow, from)));
    second = hn::ConvertTo(df, hn::PromoteTo(d32, hn::LoadU(narrow, from + kLanes)));
  } else if constexpr (!HWY_ARCH_WASM) {
    first = hn::PromoteTo(df, hn::LoadU(narrow, from));
    second = hn::PromoteTo(df, hn::LoadU(narrow, from + kLanes));
  } else {
    // WebAssembly has no such instruction. In a float's place, a half's bits stand for a number
    // 2^112 times too small, denormal or not. Infinity and NaN need the rest of the exponent set.
    const auto bits = hn::LoadU(d16, reinterpret_cast<const int16_t*>(from));
    const auto exponent = hn::Set(d16, 0x7c00);
    const auto special = hn::VecFromMask(d16, hn::Eq(hn::And(bits, exponent), exponent));
    const auto high = hn::BitwiseIfThenElse(hn::Set(d16, 0x7000), special, hn::ShiftRight<3>(bits));
    const auto low = hn::ShiftLeft<13>(bits);
    const VF factor = hn::Set(df, 0x1p112f);
    first = hn::Mul(hn::BitCast(df, hn::InterleaveLower(d16, low, high)), factor);
    second = hn::Mul(hn::BitCast(df, hn::InterleaveUpper(d16, low, high)), factor);
  }
}

// Gives `choose.operator()<T>()` for the type of a narrow dtype.
template <typename Choose>
TFN_INLINE auto WithNarrowType(DType dtype, const Choose& choose) {
  switch (dtype) {
    case DType::kInt8:
      return choose.template operator()<int8_t>();
    case DType::kUint8:
      return choose.template operator()<uint8_t>();
    case DType::kInt16:
      return choose.template operator()<int16_t>();
    case DType::kUint16:
      return choose.template operator()<uint16_t>();
    default:
      return choose.template operator()<Half>();
  }
}

TFN_SIMD_END

#endif
