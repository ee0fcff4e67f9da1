// What turns the generated lists of kernels into their declarations, and into a switch.
#pragma once

#include "dispatch.gen.h"
#include "runtime/kernel.h"

#define TFN_DECLARE(Name, opcode) void Run##Name(const Name##Command&, Context&);
#define TFN_DECLARE_COMMAND(Name, opcode) struct Name##Command;
#define TFN_CASE(Name, opcode)                                                \
  case opcode:                                                                \
    Run##Name(*reinterpret_cast<const Name##Command*>(command + 2), context); \
    return true;

namespace tfn {

TFN_SIMD_KERNELS(TFN_DECLARE_COMMAND)
TFN_NARROW_KERNELS(TFN_DECLARE_COMMAND)
TFN_SCALAR_KERNELS(TFN_DECLARE_COMMAND)
TFN_SCALAR_KERNELS(TFN_DECLARE)

// False means that it does not know the command.
using Dispatcher = bool (*)(const int32_t* command, Context& context);

#ifdef __wasm__
// Called by the module that holds the kernels for narrow numbers, once it is linked.
void SetNarrowDispatcher(Dispatcher dispatcher);
#endif

}  // namespace tfn
