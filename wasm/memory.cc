// The heap of the WebAssembly modules. Only the host allocates; kernels never do.
#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "runtime/parallel.h"

namespace {

constexpr uint64_t kPageBytes = 65536;
constexpr uint64_t kHeapLimit = (uint64_t{1} << 32) - kPageBytes;
constexpr size_t kAlignment = 64;
// Kernels may read this far past a buffer. Below the top of the heap that is harmless anyway, so
// the margin is kept once, there.
constexpr uint64_t kOverreadBytes = 64;

constinit tfn::SpinLock heap_lock;
uintptr_t heap_used = 0;

bool Grow(uint64_t pages) { return __builtin_wasm_memory_grow(0, pages) != SIZE_MAX; }

}  // namespace

extern "C" {

extern char __heap_base;

// Replaces Emscripten's, which calls into JavaScript.
void* sbrk(intptr_t increment) {
  const uintptr_t top = reinterpret_cast<uintptr_t>(&__heap_base) + heap_used;
  const uint64_t end = uint64_t{top} + static_cast<uintptr_t>(increment) + kOverreadBytes;
  const uint64_t pages = __builtin_wasm_memory_size(0);
  if (end > pages * kPageBytes) {
    const uint64_t missing = (end + kPageBytes - 1) / kPageBytes - pages;
    // Growing is slow and untouched pages are free, so ask for half as much again first.
    if (end > kHeapLimit || !(Grow(std::max(missing, pages / 2)) || Grow(missing))) {
      return reinterpret_cast<void*>(-1);
    }
  }
  heap_used += static_cast<uintptr_t>(increment);
  return reinterpret_cast<void*>(top);
}

// Returns 0 on failure. Small blocks are aligned to a vector, the rest to a cache line.
void* tfn_malloc(size_t bytes) {
  heap_lock.Lock();
  void* block = memalign(bytes < 4 * kAlignment ? 16 : kAlignment, bytes);
  heap_lock.Unlock();
  return block;
}

void tfn_free(void* block) {
  heap_lock.Lock();
  free(block);
  heap_lock.Unlock();
}

size_t tfn_stack_bytes() { return TFN_STACK_BYTES; }

}  // extern "C"
