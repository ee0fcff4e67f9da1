// Decides how many threads a job gets, and into how many chunks it is cut.
#include "runtime/pool.h"

namespace tfn {
namespace {

// In cycles: the least work that repays calling on a thread. It is less for a few jobs after a
// large one, whose results lie in the caches of all the threads that shared it.
constexpr float kLeastShare = 6000, kLeastShareOfSpreadData = 1500;
constexpr int kJobsWithSpreadData = 8;
// A smaller chunk is done sooner by its owner than by a thread that must fetch its data.
constexpr float kLeastChunk = 8000;
constexpr int kMostChunksInShare = 32;

void NoteJob(bool is_large) {
  std::atomic<int>& left = pool.jobs_with_spread_data;
  const int before = left.load(std::memory_order_relaxed);
  const int after = is_large ? kJobsWithSpreadData : std::max(before - 1, 0);
  if (after != before) left.store(after, std::memory_order_relaxed);
}

}  // namespace

int ThreadCount() { return std::min(pool.workers + 1, kMaxThreads); }

int ThreadsFor(float cost) {
  if (cost < 2 * kLeastShareOfSpreadData || pool.is_taken) return 1;
  const float worth =
      cost / (pool.jobs_with_spread_data > 0 ? kLeastShareOfSpreadData : kLeastShare);
  return static_cast<int>(std::clamp<float>(worth, 1, ThreadCount()));
}

Index Extend(Hand* hand, Index end) { return hand ? hand->Extend(end) : end; }

void RunRanges(Index begin, Index end, float cost, RangeFunction function, const void* closure) {
  const Index count = end - begin;
  if (count <= 0) return;
  const float total = cost * count;
  const uint64_t shares = std::min<Index>(ThreadsFor(total), count);
  if (shares == 1 || pool.is_taken.exchange(true)) {
    if (!pool.is_taken) NoteJob(false);
    return function(closure, begin, end, nullptr);
  }
  const Index most = std::min<Index>(count / shares, kMostChunksInShare);
  const uint64_t chunks_in_share = std::clamp<float>(total / shares / kLeastChunk, 1, most);
  pool.function = function;
  pool.closure = closure;
  pool.begin = begin;
  pool.count = count;
  Lead({++pool.jobs, shares, chunks_in_share});
  NoteJob(total >= 2 * kLeastShare);
  pool.is_taken.store(false, std::memory_order_release);
}

}  // namespace tfn

int32_t tfn_thread_count() { return tfn::ThreadCount(); }
