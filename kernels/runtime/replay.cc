#include "runtime/simd.h"

#include <cstring>

#include "dispatch.gen.h"
#include "runtime/denormals.h"
#include "tfn_kernels.h"

#define TFN_DECLARE(Name, opcode) void Run##Name(const Name##Command&, Context&);
#define TFN_DECLARE_COMMAND(Name, opcode) struct Name##Command;
#define TFN_CASE(Name, opcode)                                                \
  case opcode:                                                                \
    Run##Name(*reinterpret_cast<const Name##Command*>(command + 2), context); \
    return true;

namespace tfn {
TFN_SIMD_KERNELS(TFN_DECLARE_COMMAND)
TFN_SCALAR_KERNELS(TFN_DECLARE_COMMAND)
TFN_SCALAR_KERNELS(TFN_DECLARE)
}  // namespace tfn

TFN_SIMD_BEGIN

TFN_SIMD_KERNELS(TFN_DECLARE)

bool Dispatch([[maybe_unused]] const int32_t* command, [[maybe_unused]] Context& context) {
  switch (command[0]) {
    TFN_SIMD_KERNELS(TFN_CASE)
    TFN_SCALAR_KERNELS(TFN_CASE)
    default:
      return false;
  }
}

TFN_SIMD_END

#if HWY_ONCE
namespace tfn {
namespace {

struct Target {
  int32_t id;
  int32_t lanes;
  bool (*dispatch)(const int32_t* command, Context& context);
};

#if defined(__wasm_relaxed_simd__)
constexpr int32_t kBaseline = TFN_TARGET_WASM_RELAXED;
#elif HWY_ARCH_WASM
constexpr int32_t kBaseline = TFN_TARGET_WASM_SIMD;
#elif HWY_ARCH_X86
constexpr int32_t kBaseline = TFN_TARGET_SSE4;
#elif HWY_ARCH_ARM
constexpr int32_t kBaseline = TFN_TARGET_NEON;
#else
constexpr int32_t kBaseline = TFN_TARGET_OTHER;
#endif

// The compiler's own CPU test keeps Highway header-only, so the addon needs no libhwy.
Target BestTarget() {
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    return {TFN_TARGET_AVX512, N_AVX3::kLanes, N_AVX3::Dispatch};
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    return {TFN_TARGET_AVX2, N_AVX2::kLanes, N_AVX2::Dispatch};
  }
#endif
  return {kBaseline, HWY_STATIC_DISPATCH(kLanes), HWY_STATIC_DISPATCH(Dispatch)};
}

}  // namespace

TFN_COLD void Context::Fail(int64_t value, int64_t position) {
  lock_.Lock();
  if (!failed_ || position < details_[1]) {
    details_[0] = value;
    details_[1] = position;
  }
  failed_ = true;
  lock_.Unlock();
}

}  // namespace tfn

int32_t tfn_replay(const int32_t* commands, int32_t count, void* const* slots, int32_t* failure) {
  const auto dispatch = tfn::BestTarget().dispatch;
  const tfn::FlushDenormals flush;
  tfn::Context context(slots);
  for (int32_t i = 0; i < count; ++i, commands += commands[1]) {
    const bool known = dispatch(commands, context);
    if (known && !context.failed()) continue;
    failure[0] = i;
    std::memcpy(failure + 2, context.details(), 2 * sizeof(int64_t));
    return known ? TFN_FAULT : TFN_UNKNOWN_COMMAND;
  }
  return TFN_OK;
}

int32_t tfn_target() { return tfn::BestTarget().id; }

int32_t tfn_vector_lanes() { return tfn::BestTarget().lanes; }
#endif
