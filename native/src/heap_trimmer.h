#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#ifdef __GLIBC__
#include <malloc.h>
#include <unistd.h>
#endif

namespace tfn {

// glibc looks for an aligned block only in a hole larger than the block. So the hole that a tensor
// leaves may not fit the next one of its size, and a steady loop can strand a hundred of them.
// This gives their pages back once RSS has grown by more than the tensors explain.
class HeapTrimmer {
 public:
  // `bytes` is negative for a tensor that has been freed.
  void Count(int64_t bytes) {
    live_ += bytes;
    peak_ = std::max(peak_, live_);
    if (bytes >= 0 || (freed_ -= bytes) < kCheckBytes) return;
    freed_ = 0;
    Check();
  }

 private:
  static constexpr int64_t kCheckBytes = 16 << 20;
  static constexpr int64_t kSlackBytes = 32 << 20;
  static constexpr int64_t kChecksToForget = 256;

  void Check() {
#ifdef __GLIBC__
    // Pages that the loop will soon use again are worth keeping: each would cost a fault.
    const int64_t reusable = peak_ - live_;
    peak_ -= reusable / kChecksToForget;
    if (ResidentBytes() - live_ < overhead_ + 2 * reusable + kSlackBytes) return;
    malloc_trim(0);
    overhead_ = ResidentBytes() - live_;
#endif
  }

#ifdef __GLIBC__
  static int64_t ResidentBytes() {
    std::FILE* sizes = std::fopen("/proc/self/statm", "re");
    if (!sizes) return 0;
    int64_t pages = 0;
    const int found = std::fscanf(sizes, "%*s %" SCNd64, &pages);
    std::fclose(sizes);
    return found == 1 ? pages * getpagesize() : 0;
  }
#endif

  int64_t live_ = 0;
  int64_t freed_ = 0;
  int64_t peak_ = 0;
  // What was resident besides the tensors, just after the last trim.
  int64_t overhead_ = 0;
};

}  // namespace tfn
