// The thread pool. A job is cut into chunks and each thread is dealt a contiguous share, so that
// successive jobs find their data in the same core's cache. Threads that run out steal from the
// far end of other shares, so a job finishes even if no worker ever wakes.
#include "runtime/parallel.h"

#include <algorithm>
#include <cstdint>
#include <thread>

#include "hwy/cache_control.h"
#include "runtime/denormals.h"
#include "tfn_kernels.h"

namespace tfn {
namespace {

constexpr int kMaxThreads = 64;
constexpr int kChunksPerThread = 8;
// Handing a chunk to another core costs about a thousand cycles.
constexpr float kMinChunkCycles = 6000;

// A worker spins for a few hundred microseconds, which spans the gaps between a model's ops.
#ifdef __wasm__
constexpr int kSpinsBeforeSleep = 1 << 20;
#else
constexpr int kSpinsBeforeSleep = 1 << 14;
#endif

// The unclaimed chunks [first, last) of one thread, as first | last << 16.
struct alignas(64) Share {
  std::atomic<uint32_t> chunks{0};
};

struct Pool {
  // The job is read only while holding one of its chunks, when it cannot change.
  alignas(64) std::atomic<int32_t> epoch{0};
  std::atomic<int> shares_in_use{0};
  RangeFunction function = nullptr;
  const void* closure = nullptr;
  std::ptrdiff_t chunk_size = 0;
  std::ptrdiff_t longer_chunks = 0;

  alignas(64) std::atomic<int> unfinished{0};
  alignas(64) SpinLock owner;
  alignas(64) std::atomic<int> workers{0};
  std::atomic<int> sleepers{0};
  std::atomic<bool> stopped{false};
  Share shares[kMaxThreads];
};

constinit Pool pool;

void SleepWhileEpochIs(int32_t epoch) {
#ifdef __wasm__
  __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&pool.epoch), epoch, -1);
#else
  pool.epoch.wait(epoch);
#endif
}

// On a busy machine, the thread being waited for may need this very core.
void Relax([[maybe_unused]] int spin) {
#ifndef __wasm__
  if (spin % 1024 == 1023) std::this_thread::yield();
  hwy::Pause();
#endif
}

void Announce() {
  ++pool.epoch;
  if (pool.sleepers == 0) return;
#ifdef __wasm__
  __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&pool.epoch), UINT32_MAX);
#else
  pool.epoch.notify_all();
#endif
}

// Returns a chunk's number, or -1 if the share is empty.
int Claim(Share& share, bool from_front) {
  uint32_t seen = share.chunks;
  for (;;) {
    const int first = seen & 0xffff, last = seen >> 16;
    if (first == last) return -1;
    if (share.chunks.compare_exchange_weak(seen, from_front ? seen + 1 : seen - 0x10000)) {
      return from_front ? first : last - 1;
    }
  }
}

void Work(int thread) {
  const int shares = pool.shares_in_use;
  int finished = 0;
  for (int i = 0; i < shares; ++i) {
    Share& share = pool.shares[(thread + i) % shares];
    for (std::ptrdiff_t chunk; (chunk = Claim(share, i == 0)) >= 0; ++finished) {
      const std::ptrdiff_t begin = chunk * pool.chunk_size + std::min(chunk, pool.longer_chunks);
      pool.function(pool.closure, begin, begin + pool.chunk_size + (chunk < pool.longer_chunks));
    }
  }
  if (finished > 0) pool.unfinished -= finished;
}

}  // namespace

int ThreadCount() { return std::min(pool.workers + 1, kMaxThreads); }

void RunRanges(std::ptrdiff_t count, float cost, RangeFunction function, const void* closure) {
  if (count <= 0) return;
  const int threads = ThreadCount();
  const float items = static_cast<float>(count);
  int chunks = static_cast<int>(std::min(std::min(items, items * cost / kMinChunkCycles),
                                         static_cast<float>(threads * kChunksPerThread)));
  if (threads == 1 || chunks < 2 || !pool.owner.TryLock()) return function(closure, 0, count);

  const int shares = std::min(threads, chunks);
  if (chunks < count) chunks -= chunks % shares;
  pool.function = function;
  pool.closure = closure;
  pool.chunk_size = count / chunks;
  pool.longer_chunks = count % chunks;
  pool.unfinished.store(chunks, std::memory_order_relaxed);
  pool.shares_in_use.store(shares, std::memory_order_relaxed);
  for (int i = 0; i < shares; ++i) {
    const uint32_t first = i * chunks / shares, last = (i + 1) * chunks / shares;
    pool.shares[i].chunks.store(first | last << 16, std::memory_order_release);
  }
  Announce();
  Work(0);
  // A page's main thread may not sleep.
  for (int spin = 1; pool.unfinished != 0; ++spin) {
    Relax(spin);
#ifdef __wasm__
    // A worker trapped, so its chunk will never be finished.
    if (pool.workers == 0 && pool.unfinished != 0) __builtin_trap();
#endif
  }
  pool.owner.Unlock();
}

}  // namespace tfn

using tfn::pool;

void tfn_worker() {
  const tfn::FlushDenormals flush;
  const int thread = ++pool.workers;
  for (;;) {
    const int32_t epoch = pool.epoch;
    if (pool.stopped) break;
    tfn::Work(thread);
    for (int spin = 0; spin < tfn::kSpinsBeforeSleep && pool.epoch == epoch; ++spin)
      tfn::Relax(spin);
    if (pool.epoch != epoch) continue;
    ++pool.sleepers;
    tfn::SleepWhileEpochIs(epoch);
    --pool.sleepers;
  }
  --pool.workers;
}

void tfn_stop_workers() {
  pool.stopped = true;
  tfn::Announce();
}

void tfn_worker_trapped() {
  tfn_stop_workers();
  --pool.workers;
}

int32_t tfn_thread_count() { return tfn::ThreadCount(); }
