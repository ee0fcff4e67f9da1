#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "error.h"

namespace tfn {

// Objects that JavaScript names by small integers. An id is a slot's index with a count of the
// slot's reuses above it, so an id that was deleted is refused rather than taken for its successor.
template <typename T>
class IdTable {
 public:
  explicit IdTable(const char* noun) : noun_(noun) {}

  // Throws unless `count` more objects fit.
  void CheckRoom(size_t count) const {
    if (size() + count <= kIndexMask) return;
    throw Error(TF_RESOURCE_EXHAUSTED, "Over " + std::to_string(kIndexMask) + " " + noun_ +
                                           "s are alive. Dispose of those no longer needed.");
  }

  uint32_t Add(T value) {
    CheckRoom(1);
    if (free_.empty()) {
      free_.push_back(slots_.size());
      slots_.push_back({free_.back(), std::nullopt});
    }
    Slot& slot = slots_[free_.back()];
    free_.pop_back();
    slot.value.emplace(std::move(value));
    return slot.id;
  }

  T& Get(double id) { return *Find(id).value; }

  T Remove(double id) {
    Slot& slot = Find(id);
    T value = std::move(*slot.value);
    slot.value.reset();
    free_.push_back(slot.id & kIndexMask);
    slot.id = (slot.id + kIndexMask + 1) & kIdMask;
    return value;
  }

  size_t size() const { return slots_.size() - free_.size(); }

 private:
  static constexpr uint32_t kIndexMask = (1u << 24) - 1;
  // V8 keeps integers of 30 bits unboxed on every platform.
  static constexpr uint32_t kIdMask = (1u << 30) - 1;

  struct Slot {
    uint32_t id;
    std::optional<T> value;
  };

  Slot& Find(double id) {
    if (id >= 0 && id <= kIdMask) {
      const uint32_t index = static_cast<uint32_t>(id) & kIndexMask;
      if (index < slots_.size() && slots_[index].id == id && slots_[index].value) {
        return slots_[index];
      }
    }
    Invalid(std::string("The id names no live ") + noun_ + ".");
  }

  const char* noun_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> free_;
};

}  // namespace tfn
