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

using RangeFunction = void (*)(const void* closure, std::ptrdiff_t begin, std::ptrdiff_t end);
void RunRanges(std::ptrdiff_t count, float cost, RangeFunction function, const void* closure);

// Calls `body(begin, end)` on disjoint, non-empty ranges that cover [0, count), and returns when
// all are done. `cost` is the rough number of CPU cycles per item. Small jobs, nested calls and
// calls made while another thread holds the pool run as one range on the calling thread.
template <typename Body>
void ParallelFor(std::ptrdiff_t count, float cost, const Body& body) {
  RunRanges(
      count, cost,
      [](const void* closure, std::ptrdiff_t begin, std::ptrdiff_t end) {
        (*static_cast<const Body*>(closure))(begin, end);
      },
      &body);
}

}  // namespace tfn
