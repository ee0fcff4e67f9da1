// The thread pool. Each thread has a contiguous share of a job, so that successive jobs find their
// data in the same core's cache. A thread that runs out waits a little and then steals from the far
// end of other shares, so a job finishes even if no worker ever wakes.
//
// A cache line takes up to a quarter of a microsecond to reach another core. So a job is announced
// in one line, and unless it steals, a thread writes only to lines of its own.
#include "runtime/parallel.h"

#include <algorithm>
#include <cstdint>
#include <thread>

#include "hwy/cache_control.h"
#include "runtime/denormals.h"
#include "tfn_kernels.h"

namespace tfn {
namespace {

using Index = std::ptrdiff_t;

constexpr int kMaxThreads = 64;
constexpr int kMostChunksInShare = 32;
// Some processors fetch cache lines in pairs.
constexpr size_t kLineBytes = 128;

// In cycles: the least work that repays calling on a thread. It is less where the job before was
// shared, because the data then lies in that thread's cache.
constexpr float kLeastShare = 6000, kLeastShareOfSpreadData = 1500;
// A smaller chunk is done sooner by its owner than by a thread that must fetch its data.
constexpr float kLeastChunk = 8000;

#ifdef __wasm__
constexpr int kSpinsInMicrosecond = 2048;
#else
constexpr int kSpinsInMicrosecond = 48;
#endif
// Threads with equal shares finish this close together.
constexpr int kSpinsBeforeStealing = kSpinsInMicrosecond;
// This spans the gaps between a model's commands, and between runs that follow one another.
constexpr int kSpinsBeforeSleep = 350 * kSpinsInMicrosecond;

// Each of these is one atomic word. It names its job, so that none has to be reset for the next.
struct Deal {
  uint64_t job : 48, shares : 8, chunks_in_share : 8;
};
struct Unclaimed {
  uint64_t job : 48, first : 8, last : 8;
};
struct Finished {
  uint64_t job : 48, chunks : 16;
};

struct Seat {
  alignas(kLineBytes) std::atomic<Unclaimed> unclaimed{};
  alignas(kLineBytes) std::atomic<Finished> finished{};
};

struct Pool {
  alignas(kLineBytes) std::atomic<Deal> deal{};
  // These are read only while holding a chunk, when they cannot change.
  RangeFunction function = nullptr;
  const void* closure = nullptr;
  Index begin = 0, count = 0;

  alignas(kLineBytes) std::atomic<bool> is_taken{false};
  uint64_t jobs = 0;
  std::atomic<bool> data_is_spread{false};

  alignas(kLineBytes) std::atomic<int> workers{0};
  std::atomic<int> sleepers{0};
  std::atomic<int32_t> alarms{0};
  std::atomic<bool> stopped{false};
  Seat seats[kMaxThreads];
};

constinit Pool pool;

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
#else
  pool.alarms.notify_all();
#endif
}

}  // namespace

class Hand {
 public:
  Hand(Deal deal, int thread) : deal_(deal), thread_(thread) {}

  void WorkOnOwnShare() { WorkOn(thread_); }

  void Steal() {
    const int shares = deal_.shares;
    for (int i = 1; i < shares; ++i) WorkOn((thread_ + i) % shares);
  }

  Index Extend(Index end) { return share_ == thread_ && Claim() ? end_ : end; }

 private:
  void WorkOn(int share) {
    share_ = share;
    const uint64_t before = claimed_;
    while (Claim()) pool.function(pool.closure, begin_, end_, this);
    if (claimed_ == before) return;
    pool.seats[thread_].finished.store({deal_.job, claimed_}, std::memory_order_release);
  }

  // Takes half of what is left: few calls of the function, and small ones at the end.
  bool Claim() {
    std::atomic<Unclaimed>& unclaimed = pool.seats[share_].unclaimed;
    const Unclaimed all{deal_.job, 0, deal_.chunks_in_share};
    for (Unclaimed seen = unclaimed; seen.job <= deal_.job;) {
      Unclaimed left = seen.job == deal_.job ? seen : all;
      const int count = (left.last - left.first + 1) / 2;
      if (count == 0) break;
      const int first = share_ == thread_ ? left.first : left.last - count;
      share_ == thread_ ? left.first += count : left.last -= count;
      if (!unclaimed.compare_exchange_weak(seen, left)) continue;
      begin_ = StartOf(first), end_ = StartOf(first + count);
      claimed_ += count;
      return true;
    }
    return false;
  }

  // Rounded to the nearest, so that jobs with different counts are cut at nearly the same places.
  Index StartOf(int chunk) const {
    const int64_t chunks = deal_.shares * deal_.chunks_in_share;
    const int64_t before = share_ * deal_.chunks_in_share + chunk;
    return pool.begin + (before * pool.count + chunks / 2) / chunks;
  }

  const Deal deal_;
  const int thread_;
  int share_ = 0;
  Index begin_ = 0, end_ = 0;
  uint64_t claimed_ = 0;
};

namespace {

bool IsFinished(Deal deal) {
  int chunks = 0;
  for (int i = 0; i < deal.shares; ++i) {
    const Finished finished = pool.seats[i].finished;
    if (finished.job == deal.job) chunks += finished.chunks;
  }
  return chunks == deal.shares * deal.chunks_in_share;
}

void Lead(Deal deal) {
  pool.deal = deal;
  WakeSleepers();
  Hand hand(deal, 0);
  hand.WorkOnOwnShare();
  const auto is_finished = [deal] { return IsFinished(deal); };
  if (SpinUntil(kSpinsBeforeStealing, is_finished)) return;
  hand.Steal();
  // A page's main thread may not sleep.
  while (!SpinUntil(kSpinsBeforeSleep, is_finished)) {
#ifdef __wasm__
    // A worker trapped, so its chunk will never be finished.
    if (pool.workers == 0 && !is_finished()) __builtin_trap();
#endif
  }
}

void Follow(int thread) {
  while (!pool.stopped) {
    const Deal deal = pool.deal;
    const auto is_over = [deal] { return pool.deal.load().job != deal.job; };
    if (thread < deal.shares) {
      Hand hand(deal, thread);
      hand.WorkOnOwnShare();
      if (SpinUntil(kSpinsBeforeStealing, is_over)) continue;
      hand.Steal();
    }
    if (!SpinUntil(kSpinsBeforeSleep, is_over))
      SleepUnless([&] { return is_over() || pool.stopped; });
  }
}

}  // namespace

int ThreadCount() { return std::min(pool.workers + 1, kMaxThreads); }

int ThreadsFor(float cost) {
  if (cost < 2 * kLeastShareOfSpreadData || pool.is_taken) return 1;
  const float worth = cost / (pool.data_is_spread ? kLeastShareOfSpreadData : kLeastShare);
  return static_cast<int>(std::clamp<float>(worth, 1, ThreadCount()));
}

Index Extend(Hand* hand, Index end) { return hand ? hand->Extend(end) : end; }

void RunRanges(Index begin, Index end, float cost, RangeFunction function, const void* closure) {
  const Index count = end - begin;
  if (count <= 0) return;
  const float total = cost * count;
  const uint64_t shares = std::min<Index>(ThreadsFor(total), count);
  if (shares == 1 || pool.is_taken.exchange(true)) {
    if (pool.data_is_spread && !pool.is_taken) pool.data_is_spread = false;
    return function(closure, begin, end, nullptr);
  }
  const Index most = std::min<Index>(count / shares, kMostChunksInShare);
  const uint64_t chunks_in_share = std::clamp<float>(total / shares / kLeastChunk, 1, most);
  pool.function = function;
  pool.closure = closure;
  pool.begin = begin;
  pool.count = count;
  Lead({++pool.jobs, shares, chunks_in_share});
  pool.data_is_spread.store(true, std::memory_order_relaxed);
  pool.is_taken.store(false, std::memory_order_release);
}

}  // namespace tfn

using tfn::pool;

void tfn_worker() {
  const tfn::FlushDenormals flush;
  tfn::Follow(++pool.workers);
  --pool.workers;
}

void tfn_stop_workers() {
  pool.stopped = true;
  tfn::WakeSleepers();
}

void tfn_worker_trapped() {
  tfn_stop_workers();
  --pool.workers;
}

int32_t tfn_thread_count() { return tfn::ThreadCount(); }
