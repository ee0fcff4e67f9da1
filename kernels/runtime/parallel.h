#pragma once

#include <atomic>
#include <cstddef>

namespace tfn {

class SpinLock {
 public:
  bool TryLock() { return !held_.exchange(true, std::memory_order_acquire); }
  void Lock() {
    while (!TryLock()) {
    }
  }
  void Unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

// The most threads that a ParallelFor would use now. It may change at any moment.
int ThreadCount();

// How many of them it would use for a job of this many cycles, given enough items.
int ThreadsFor(float cost);

// One thread's part in one job. It is null where a job is not shared.
class Hand;

// Claims some items that follow a range, and returns the range's new end. That is `end` itself if
// there are none. It is for bodies that take long to begin a range.
std::ptrdiff_t Extend(Hand* hand, std::ptrdiff_t end);

using RangeFunction = void (*)(const void* body, std::ptrdiff_t begin, std::ptrdiff_t end, Hand*);

template <typename Body>
void CallOnRange(const void* closure, std::ptrdiff_t begin, std::ptrdiff_t end, Hand* hand) {
  const Body& body = *static_cast<const Body*>(closure);
  if constexpr (requires { body(begin, end); }) {
    body(begin, end);
  } else {
    body(begin, end, hand);
  }
}

void RunRanges(std::ptrdiff_t begin, std::ptrdiff_t end, float cost, RangeFunction function,
               const void* body);

// Calls `body(begin, end)` or `body(begin, end, hand)` on disjoint, non-empty ranges that cover
// [0, count), and returns when all are done. `cost` is the rough number of CPU cycles per item.
// Small jobs, nested calls and calls made while another thread holds the pool run as one range on
// the calling thread.
template <typename Body>
void ParallelFor(std::ptrdiff_t count, float cost, const Body& body) {
  RunRanges(0, count, cost, CallOnRange<Body>, &body);
}

}  // namespace tfn
