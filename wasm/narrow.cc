// The entry of the module that holds kernels/quantized. It is linked to the main one when needed.
#include "runtime/simd.h"

#include "runtime/dispatch.h"

TFN_SIMD_BEGIN

TFN_NARROW_KERNELS(TFN_DECLARE)

static bool DispatchNarrow(const int32_t* command, Context& context) {
  switch (command[0]) {
    TFN_NARROW_KERNELS(TFN_CASE)
    default:
      return false;
  }
}

extern "C" __attribute__((visibility("default"))) void tfn_link() {
  SetNarrowDispatcher(DispatchNarrow);
}

TFN_SIMD_END
