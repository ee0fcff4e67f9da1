// Vectors of 8-bit levels: their dot products, and the way to and from float32.
#include <array>

#include "commands/quantized.gen.h"

#if defined(TFN_QUANTIZED_LEVELS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_QUANTIZED_LEVELS_INL_H_
#undef TFN_QUANTIZED_LEVELS_INL_H_
#else
#define TFN_QUANTIZED_LEVELS_INL_H_
#endif

TFN_SIMD_BEGIN

constexpr hn::RebindToSigned<DF> d32;
constexpr hn::Repartition<int16_t, DF> d16;
constexpr hn::Repartition<uint8_t, DF> d8;
using VI = hn::Vec<decltype(d32)>;
using VB = hn::Vec<decltype(d8)>;

// A vector of levels widens to this many vectors, and a packed panel has as many columns.
constexpr Index kLevelLanes = kQuad * kLanes;

// How the processor sums four products of bytes. Highway has the instructions only in targets of
// their own, or not at all, and each of those would be another copy of every kernel.
enum class Dot {
  kByPairs,   // It cannot, so they are widened to 16 bits.
  kUnsigned,  // Unsigned activations by signed weights.
  kSigned,    // Signed by signed.
};

#ifdef __wasm_relaxed_simd__
constexpr bool kMayDotUnsigned = true, kMayDotSigned = true;
#else
constexpr bool kMayDotUnsigned = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;
constexpr bool kMayDotSigned = HWY_ARCH_ARM_A64;
#endif

// Adds the products of each lane's four bytes. With kSigned the activations must be flipped.
template <Dot kDot>
TFN_INLINE VI AddQuads(VI sum, VI activations, VI weights) {
  if constexpr (kDot == Dot::kByPairs) {
    const hn::RebindToUnsigned<decltype(d16)> du16;
    const auto a = hn::BitCast(du16, activations);
    const auto w = hn::BitCast(d16, weights);
    const VI even = hn::WidenMulPairwiseAdd(d32, hn::BitCast(d16, hn::And(a, hn::Set(du16, 255))),
                                            hn::ShiftRight<8>(hn::ShiftLeft<8>(w)));
    const VI odd =
        hn::WidenMulPairwiseAdd(d32, hn::BitCast(d16, hn::ShiftRight<8>(a)), hn::ShiftRight<8>(w));
    return hn::Add(hn::Add(sum, even), odd);
  } else {
#if defined(__wasm_relaxed_simd__)
    sum.raw =
        __builtin_wasm_relaxed_dot_i8x16_i7x16_add_s_i32x4(weights.raw, activations.raw, sum.raw);
#elif HWY_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(activations.raw), "v"(weights.raw));
#elif HWY_TARGET == HWY_AVX2
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(activations.raw), "x"(weights.raw));
#elif HWY_ARCH_ARM_A64
    asm(".arch_extension dotprod\n sdot %0.4s, %1.16b, %2.16b"
        : "+w"(sum.raw)
        : "w"(activations.raw), "w"(weights.raw));
#endif
    return sum;
  }
}

constexpr int32_t kTopBits = 0x80808080;

// Unsigned levels, as AddQuads takes them.
template <Dot kDot>
TFN_INLINE VI ForDot(VI levels) {
  return kDot == Dot::kSigned ? hn::Xor(levels, hn::Set(d32, kTopBits)) : levels;
}

Dot BestDot();

// Gives `choose.operator()<kDot>()` for this processor's Dot.
template <typename Choose>
TFN_INLINE auto WithBestDot(const Choose& choose) {
  [[maybe_unused]] const Dot dot = BestDot();
  if constexpr (kMayDotUnsigned) {
    if (dot == Dot::kUnsigned) return choose.template operator()<Dot::kUnsigned>();
  }
  if constexpr (kMayDotSigned) {
    if (dot == Dot::kSigned) return choose.template operator()<Dot::kSigned>();
  }
  return choose.template operator()<Dot::kByPairs>();
}

TFN_INLINE VI LoadQuads(const uint8_t* from) { return hn::BitCast(d32, hn::LoadU(d8, from)); }

TFN_INLINE VF LoadAsFloats(const uint8_t* from) {
  return hn::ConvertTo(df, hn::PromoteTo(d32, hn::LoadU(hn::Rebind<uint8_t, DF>(), from)));
}

TFN_INLINE void StoreLevels(VB levels, uint8_t* to, Index count) {
  if (HWY_LIKELY(count >= kLevelLanes)) return hn::StoreU(levels, d8, to);
  hn::StoreN(levels, d8, to, count);
}

TFN_INLINE void StoreFloats(VF v, float* to, Index count) {
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(v, df, to);
  hn::StoreN(v, df, to, std::max<Index>(count, 0));
}

// x86 packs and unpacks within blocks of 16 bytes. This transposes the lanes, as a matrix of
// kRows rows, to make up for that.
template <Index kRows>
TFN_INLINE VB TransposeLanes(VB v) {
  if constexpr (kLanes == kQuad) {
    return v;
  } else {
    alignas(64) static constexpr auto kOrder = [] {
      std::array<int32_t, kLanes> order;
      for (Index i = 0; i < kLanes; ++i) order[i] = i % kRows * (kLanes / kRows) + i / kRows;
      return order;
    }();
    const auto order = hn::SetTableIndices(d32, kOrder.data());
    return hn::BitCast(d8, hn::TableLookupLanes(hn::BitCast(d32, v), order));
  }
}

// In order, and saturated.
TFN_INLINE VB Narrow(const VI (&v)[kQuad]) {
  return TransposeLanes<kLanes / kQuad>(hn::ReorderDemote2To(
      d8, hn::ReorderDemote2To(d16, v[0], v[1]), hn::ReorderDemote2To(d16, v[2], v[3])));
}

// Lane i of the results, taken in order, has byte i of each of the four.
TFN_INLINE void Interleave(const VB (&rows)[kQuad], VI (&quads)[kQuad]) {
  VB r[kQuad];
  TFN_UNROLL for (Index i = 0; i < kQuad; ++i) r[i] = TransposeLanes<kQuad>(rows[i]);
  const auto low = hn::BitCast(d16, hn::InterleaveLower(d8, r[0], r[1]));
  const auto high = hn::BitCast(d16, hn::InterleaveUpper(d8, r[0], r[1]));
  const auto next_low = hn::BitCast(d16, hn::InterleaveLower(d8, r[2], r[3]));
  const auto next_high = hn::BitCast(d16, hn::InterleaveUpper(d8, r[2], r[3]));
  quads[0] = hn::BitCast(d32, hn::InterleaveLower(d16, low, next_low));
  quads[1] = hn::BitCast(d32, hn::InterleaveUpper(d16, low, next_low));
  quads[2] = hn::BitCast(d32, hn::InterleaveLower(d16, high, next_high));
  quads[3] = hn::BitCast(d32, hn::InterleaveUpper(d16, high, next_high));
}

// Rounds down, for a number under 2^31. A negative one gives anything that is not positive.
TFN_INLINE VI Truncate(VF v) {
#ifdef __wasm_relaxed_simd__
  return VI{__builtin_wasm_relaxed_trunc_s_i32x4_f32x4(v.raw)};
#else
  return hn::ConvertInRangeTo(d32, v);
#endif
}

// A packed matrix is a run of panels, the last only as many vectors wide as it needs. For integer
// products a panel has a row of quads for each four rows of the matrix.
constexpr Index PanelVectors(Index n, Index column) {
  return std::min<Index>(CeilDiv(n - column, kLanes), kQuad);
}

TFN_SIMD_END

#endif
