// The kernels' whole interface to their host. See kernels/README.md.
#ifndef TFN_KERNELS_H_
#define TFN_KERNELS_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TFN_UNKNOWN_COMMAND = -1, TFN_OK = 0, TFN_FAULT = 1 };
enum {
  TFN_TARGET_WASM_SIMD,
  TFN_TARGET_WASM_RELAXED,
  TFN_TARGET_SSE4,
  TFN_TARGET_AVX2,
  TFN_TARGET_AVX512,
  TFN_TARGET_NEON,
  TFN_TARGET_OTHER,
};

// Runs `count` commands in order. A buffer is `slots[slot] + byte offset`, and the 64 bytes after
// it must be readable. `failure` has room for six words. Unless the result is TFN_OK, word 0 is
// the index of the command that stopped the list; after TFN_FAULT, words 2 to 5 are two int64
// details, usually the offending value and its position. Several threads may replay at once.
int32_t tfn_replay(const int32_t* commands, int32_t count, void* const* slots, int32_t* failure);

// The instruction set in use, and the float32 lanes in one of its vectors.
int32_t tfn_target(void);
int32_t tfn_vector_lanes(void);

// Lends the calling thread to the kernels, until tfn_stop_workers.
void tfn_worker(void);
// Makes every tfn_worker call return, including those yet to begin.
void tfn_stop_workers(void);
// For a WebAssembly thread whose tfn_worker call ended in a trap. The other workers return, and
// the tfn_replay that was waiting for it traps too.
void tfn_worker_trapped(void);
// The workers now present, plus one for the caller.
int32_t tfn_thread_count(void);

#ifdef __cplusplus
}
#endif

#endif  // TFN_KERNELS_H_
