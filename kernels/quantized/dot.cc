// Finds out which dot product of bytes the processor has.
#include "runtime/simd.h"

#include "quantized/levels-inl.h"
#include "runtime/x86.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

TFN_SIMD_BEGIN

Dot BestDot() {
#if defined(__wasm_relaxed_simd__)
  // An activation over 127 may be read as signed or as unsigned, and pairs of products may be cut
  // to 16 bits. An engine must always do the same, so the largest products show which it does.
  static volatile const int32_t top_bits = kTopBits, all_bits = -1;
  const auto sum = [](int32_t activations) {
    const VI weights = hn::Set(d32, top_bits);
    return hn::GetLane(AddQuads<Dot::kUnsigned>(hn::Zero(d32), hn::Set(d32, activations), weights));
  };
  if (sum(all_bits) == kQuad * 255 * -128) return Dot::kUnsigned;
  if (sum(top_bits) == kQuad * -128 * -128) return Dot::kSigned;
#elif HWY_TARGET == HWY_AVX3
  if (X86::Get().avx512_vnni) return Dot::kUnsigned;
#elif HWY_TARGET == HWY_AVX2
  if (X86::Get().avx_vnni) return Dot::kUnsigned;
#elif defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) return Dot::kSigned;
#elif defined(__ARM_FEATURE_DOTPROD)
  return Dot::kSigned;
#endif
  return Dot::kByPairs;
}

TFN_SIMD_END
