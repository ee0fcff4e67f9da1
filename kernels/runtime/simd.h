// The first include of a file that uses vectors. It has no guard: natively it includes that file
// again for each instruction set (the build names the file in HWY_TARGET_INCLUDE).
// clang-format off
#include "runtime/kernel.h"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

#ifndef TFN_SIMD_BEGIN
#define TFN_SIMD_BEGIN    \
  HWY_BEFORE_NAMESPACE(); \
  namespace tfn::HWY_NAMESPACE {
#define TFN_SIMD_END \
  }                  \
  HWY_AFTER_NAMESPACE();
#endif

#if defined(TFN_RUNTIME_SIMD_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_RUNTIME_SIMD_H_
#undef TFN_RUNTIME_SIMD_H_
#else
#define TFN_RUNTIME_SIMD_H_
#endif

// Highway multiplies and then adds on WebAssembly. These overloads are preferred to its templates.
#ifdef __wasm_relaxed_simd__
namespace hwy::HWY_NAMESPACE {
HWY_API Vec128<float> MulAdd(Vec128<float> a, Vec128<float> b, Vec128<float> c) {
  return {__builtin_wasm_relaxed_madd_f32x4(a.raw, b.raw, c.raw)};
}
HWY_API Vec128<float> NegMulAdd(Vec128<float> a, Vec128<float> b, Vec128<float> c) {
  return {__builtin_wasm_relaxed_nmadd_f32x4(a.raw, b.raw, c.raw)};
}
}  // namespace hwy::HWY_NAMESPACE
#endif

TFN_SIMD_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

// Targets with sizeless vectors are disabled, so vectors can be array items and struct members.
using DF = hn::ScalableTag<float>;
using VF = hn::Vec<DF>;
constexpr DF df;
constexpr Index kLanes = hn::MaxLanes(df);

TFN_SIMD_END

#endif
