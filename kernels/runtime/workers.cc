// How the threads of the pool wait for a job, and for one another.
#include <thread>

#include "hwy/cache_control.h"
#include "runtime/denormals.h"
#include "runtime/pool.h"

#ifdef _WIN32
#include <windows.h>
#endif

namespace tfn {
namespace {

#ifdef __wasm__
constexpr int kSpinsInMicrosecond = 2048;
#else
constexpr int kSpinsInMicrosecond = 48;
#endif
// Threads with equal shares finish this close together.
constexpr int kSpinsBeforeStealing = kSpinsInMicrosecond;
// This spans the gaps between a model's commands, and between runs that follow one another.
constexpr int kSpinsBeforeSleep = 350 * kSpinsInMicrosecond;
// Looking at a share slows its owner, so only the leader looks at them all.
constexpr int kNeighbours = 3;

// On a busy machine, the thread being waited for may need this very core.
void Relax([[maybe_unused]] int spin) {
#ifndef __wasm__
  if (spin % 1024 == 1023) std::this_thread::yield();
  hwy::Pause();
#endif
}

template <typename Condition>
bool SpinUntil(int spins, const Condition& condition) {
  for (int spin = 0; spin < spins; ++spin) {
    if (condition()) return true;
    Relax(spin);
  }
  return false;
}

template <typename Condition>
void SleepUnless(const Condition& condition) {
  const int32_t alarms = pool.alarms;
  ++pool.sleepers;
  if (!condition()) {
#ifdef __wasm__
    __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&pool.alarms), alarms, -1);
#elif defined(_WIN32)
    // There the standard library's wait polls.
    WaitOnAddress(&pool.alarms, const_cast<int32_t*>(&alarms), sizeof alarms, INFINITE);
#else
    pool.alarms.wait(alarms);
#endif
  }
  --pool.sleepers;
}

void WakeSleepers() {
  if (pool.sleepers == 0) return;
  ++pool.alarms;
#ifdef __wasm__
  __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&pool.alarms), UINT32_MAX);
#elif defined(_WIN32)
  WakeByAddressAll(&pool.alarms);
#else
  pool.alarms.notify_all();
#endif
}

bool IsFinished(Deal deal) {
  int chunks = 0;
  for (int i = 0; i < deal.shares; ++i) {
    const Finished finished = pool.seats[i].finished;
    if (finished.job == deal.job) chunks += finished.chunks;
  }
  return chunks == deal.shares * deal.chunks_in_share;
}

void Follow(int thread, int32_t era) {
  // Its seat may hold the count of an earlier worker, for the job that is under way.
  const uint64_t missed = pool.deal.load().job;
  while (pool.era <= era) {
    const Deal deal = pool.deal;
    const auto is_over = [deal] { return pool.deal.load().job != deal.job; };
    if (thread < deal.shares && deal.job != missed) {
      Hand hand(deal, thread);
      hand.WorkOnOwnShare();
      if (SpinUntil(kSpinsBeforeStealing, is_over)) continue;
      hand.Steal(kNeighbours);
    }
    if (!SpinUntil(kSpinsBeforeSleep, is_over))
      SleepUnless([&] { return is_over() || pool.era > era; });
  }
}

}  // namespace

void Lead(Deal deal) {
  pool.deal = deal;
  WakeSleepers();
  Hand hand(deal, 0);
  hand.WorkOnOwnShare();
  const auto is_finished = [deal] { return IsFinished(deal); };
  if (SpinUntil(kSpinsBeforeStealing, is_finished)) return;
  hand.Steal(kMaxThreads);
  // A page's main thread may not sleep.
  while (!SpinUntil(kSpinsBeforeSleep, is_finished)) {
#ifdef __wasm__
    // A worker trapped, so its chunk will never be finished.
    if (pool.workers == 0 && !is_finished()) __builtin_trap();
#endif
  }
}

}  // namespace tfn

using tfn::pool;

void tfn_worker(int32_t era) {
  if (pool.era > era) return;
  const tfn::FlushDenormals flush;
  tfn::Follow(++pool.workers, era);
  --pool.workers;
}

void tfn_recall_workers(int32_t era) {
  if (pool.era < era) pool.era = era;
  tfn::WakeSleepers();
}

void tfn_stop_workers() { tfn_recall_workers(INT32_MAX); }

void tfn_worker_trapped() {
  tfn_stop_workers();
  --pool.workers;
}
