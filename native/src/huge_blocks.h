#pragma once

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

namespace tfn {

// Large buffers. They lie on huge pages, which take fewer faults and spread evenly over the cache's
// sets. The allocator would hand a freed one back to the system, whose clearing of the next costs
// more than most ops do, so the last few are kept. Any thread may free one.
class HugeBlocks {
 public:
  static constexpr size_t kPageBytes = 2 << 20;

  static std::shared_ptr<char> Take(size_t bytes) {
    const size_t capacity = (bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
    char* data = Spares().Reuse(capacity);
    if (!data) data = static_cast<char*>(operator new(capacity, kAlignment));
#ifdef MADV_HUGEPAGE
    madvise(data, bytes / kPageBytes * kPageBytes, MADV_HUGEPAGE);
#endif
    return {data, [capacity](char* data) { Spares().Keep({data, capacity}); }};
  }

 private:
  static constexpr std::align_val_t kAlignment{kPageBytes};
  static constexpr size_t kMostSpareBytes = 64 << 20;

  struct Block {
    char* data;
    size_t bytes;
  };

  // So that keeping a block never allocates.
  HugeBlocks() { spares_.reserve(kMostSpareBytes / kPageBytes); }

  // Never destroyed, because tensors may be freed while the process exits.
  static HugeBlocks& Spares() {
    static auto* const spares = new HugeBlocks;
    return *spares;
  }

  // If none fits, it frees as much as is wanted, so that the spares do not raise the peak.
  char* Reuse(size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(spares_.rbegin(), spares_.rend(), bytes, &Block::bytes);
    if (found == spares_.rend()) {
      ShrinkTo(spare_bytes_ - std::min(bytes, spare_bytes_));
      return nullptr;
    }
    char* data = found->data;
    spares_.erase(found.base() - 1);
    spare_bytes_ -= bytes;
    return data;
  }

  void Keep(Block block) {
    if (block.bytes > kMostSpareBytes) return operator delete(block.data, kAlignment);
    const std::lock_guard lock(mutex_);
    ShrinkTo(kMostSpareBytes - block.bytes);
    spares_.push_back(block);
    spare_bytes_ += block.bytes;
  }

  void ShrinkTo(size_t bytes) {
    while (spare_bytes_ > bytes) {
      operator delete(spares_.front().data, kAlignment);
      spare_bytes_ -= spares_.front().bytes;
      spares_.erase(spares_.begin());
    }
  }

  std::mutex mutex_;
  std::vector<Block> spares_;  // Oldest first.
  size_t spare_bytes_ = 0;
};

}  // namespace tfn
