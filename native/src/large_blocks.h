#pragma once

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

namespace tfn {

// Large buffers. The largest lie on huge pages, which take fewer faults and spread evenly over the
// cache's sets. The allocator would hand a freed one back to the system, whose clearing of the next
// costs more than most ops do, so the last few are kept. Any thread may free one.
class LargeBlocks {
 public:
  static constexpr size_t kLeastBytes = 128 << 10;

  static std::shared_ptr<char> Take(size_t bytes) {
    // Few capacities, so that a tensor that grows with each call finds the block of the last.
    const size_t step = bytes < kPageBytes ? std::bit_floor(bytes) / 4 : kPageBytes;
    const size_t capacity = (bytes + step - 1) / step * step;
    char* data = Spares().Reuse(capacity);
    if (!data) data = static_cast<char*>(operator new(capacity, AlignmentOf(capacity)));
#ifdef MADV_HUGEPAGE
    if (bytes >= kPageBytes) madvise(data, bytes / kPageBytes * kPageBytes, MADV_HUGEPAGE);
#endif
    return {data, [capacity](char* data) { Spares().Keep({data, capacity}); }};
  }

 private:
  static constexpr size_t kPageBytes = 2 << 20;
  static constexpr size_t kMostSpareBytes = 64 << 20;

  struct Block {
    char* data;
    size_t bytes;
  };

  static std::align_val_t AlignmentOf(size_t bytes) {
    return std::align_val_t{bytes < kPageBytes ? 64 : kPageBytes};
  }

  // So that keeping a block never allocates.
  LargeBlocks() { spares_.reserve(kMostSpareBytes / kLeastBytes); }

  // Never destroyed, because tensors may be freed while the process exits.
  static LargeBlocks& Spares() {
    static auto* const spares = new LargeBlocks;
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
    if (block.bytes > kMostSpareBytes) return operator delete(block.data, AlignmentOf(block.bytes));
    const std::lock_guard lock(mutex_);
    ShrinkTo(kMostSpareBytes - block.bytes);
    spares_.push_back(block);
    spare_bytes_ += block.bytes;
  }

  void ShrinkTo(size_t bytes) {
    while (spare_bytes_ > bytes) {
      operator delete(spares_.front().data, AlignmentOf(spares_.front().bytes));
      spare_bytes_ -= spares_.front().bytes;
      spares_.erase(spares_.begin());
    }
  }

  std::mutex mutex_;
  std::vector<Block> spares_;  // Oldest first.
  size_t spare_bytes_ = 0;
};

}  // namespace tfn
