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

TFN_SIMD_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

// Targets with sizeless vectors are disabled, so vectors can be array items and struct members.
using DF = hn::ScalableTag<float>;
using VF = hn::Vec<DF>;
constexpr DF df;
constexpr Index kLanes = hn::MaxLanes(df);

TFN_SIMD_END

#endif
