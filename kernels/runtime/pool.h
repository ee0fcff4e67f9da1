// What the threads of the pool share. Each has a contiguous share of a job, so that successive jobs
// find their data in the same core's cache. A thread that runs out steals from the far end of other
// shares, so a job finishes even if no worker ever wakes.
//
// A cache line takes up to a quarter of a microsecond to reach another core. So a job is announced
// in one line, and unless it steals, a thread writes only to lines of its own.
#pragma once

#include "runtime/kernel.h"

namespace tfn {

constexpr int kMaxThreads = 64;
// Some processors fetch cache lines in pairs.
constexpr size_t kLineBytes = 128;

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
  std::atomic<int> jobs_with_spread_data{0};

  alignas(kLineBytes) std::atomic<int> workers{0};
  std::atomic<int> sleepers{0};
  std::atomic<int32_t> alarms{0};
  // Workers of an earlier era leave.
  std::atomic<int32_t> era{0};
  Seat seats[kMaxThreads];
};

constinit inline Pool pool;

// Announces a job, works on it as thread 0, and returns when it is finished.
void Lead(Deal deal);

class Hand {
 public:
  Hand(Deal deal, int thread) : deal_(deal), thread_(thread) {}

  void WorkOnOwnShare() { WorkOn(thread_); }

  // From the shares of up to this many threads that follow its own.
  void Steal(int neighbours) {
    const int shares = deal_.shares;
    for (int i = 1; i <= neighbours && i < shares; ++i) WorkOn((thread_ + i) % shares);
  }

  Index Extend(Index end) { return share_ == thread_ && Claim() ? end_ : end; }

 private:
  TFN_NOINLINE void WorkOn(int share) {
    share_ = share;
    const uint64_t before = claimed_;
    while (Claim()) pool.function(pool.closure, begin_, end_, this);
    if (claimed_ == before) return;
    pool.seats[thread_].finished.store({deal_.job, claimed_}, std::memory_order_release);
  }

  // Takes half of what is left: few calls of the function, and small ones at the end.
  TFN_NOINLINE bool Claim() {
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

}  // namespace tfn
