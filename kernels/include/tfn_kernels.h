// The kernels' whole interface to their host. See kernels/README.md.
#ifndef TFN_KERNELS_H_
#define TFN_KERNELS_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TFN_UNKNOWN_COMMAND = -1, TFN_OK = 0, TFN_FAULT = 1, TFN_PAUSED = 2 };
enum {
  TFN_TARGET_WASM_SIMD,
  TFN_TARGET_WASM_RELAXED,
  TFN_TARGET_SSE4,
  TFN_TARGET_AVX2,
  TFN_TARGET_AVX512,
  TFN_TARGET_NEON,
  TFN_TARGET_OTHER,
};

// How deep lists may lie in one another, counting the outermost.
enum { TFN_MOST_DEPTH = 8 };

// Where a list stopped: the command's index, its offset in words, and how much of it is done.
typedef struct {
  int32_t command;
  int32_t offset;
  int64_t done;
} tfn_place;

// How far a replay has come. All zeros start one that runs to its end.
typedef struct {
  // Unless 0, the replay pauses after work of about this many cycles. INT32_MAX sets no limit.
  // Another thread may lower it to 1 meanwhile, and the replay then pauses within milliseconds.
  int32_t allowance;
  // How many places are in use, the outermost list's first.
  int32_t depth;
  // After TFN_FAULT, usually the offending value and its position.
  int64_t details[2];
  tfn_place places[TFN_MOST_DEPTH];
} tfn_progress;

// Runs `count` commands in order. A buffer is `slots[slot] + byte offset`, and the 64 bytes after
// it must be readable. Unless the result is TFN_OK, `progress` says where the list stopped. After
// TFN_PAUSED the same call, on any thread, goes on from there. Several threads may replay at once.
int32_t tfn_replay(const int32_t* commands, int32_t count, void* const* slots,
                   tfn_progress* progress);

// The instruction set in use, and the float32 lanes in one of its vectors.
int32_t tfn_target(void);
int32_t tfn_vector_lanes(void);

// Lends the calling thread to the kernels, until it is recalled or stopped. The first era is 0.
void tfn_worker(int32_t era);
// Makes the tfn_worker calls of earlier eras return, including those yet to begin.
void tfn_recall_workers(int32_t era);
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
