// What every kernel file needs: the field types of commands, the context, and small helpers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dtype.gen.h"
#include "runtime/parallel.h"
#include "tfn_kernels.h"

// Begins the kernel of the command `Name`, with `c` and `context` in scope. The generator finds
// kernels by this macro at the start of a line.
#define TFN_KERNEL(Name) void Run##Name(const Name##Command& c, [[maybe_unused]] Context& context)

#define TFN_INLINE inline __attribute__((always_inline))
#define TFN_UNROLL _Pragma("GCC unroll 32")
#define TFN_NOINLINE __attribute__((noinline))

// Marks a function whose size matters more than its speed.
#ifdef __clang__
#define TFN_COLD __attribute__((minsize, noinline))
#else
#define TFN_COLD __attribute__((cold, noinline))
#endif

namespace tfn {

// As wide as a pointer: 64-bit arithmetic is slow and bulky on wasm32.
using Index = std::ptrdiff_t;

struct In {
  int32_t slot;
  uint32_t byte_offset;
  explicit operator bool() const { return slot >= 0; }
};

struct Out : In {};

// Items lie at a distance from the field itself, so neither a list nor its command can be copied.
template <typename T>
class List {
 public:
  List(const List&) = delete;
  int32_t size() const { return size_; }
  const T* data() const { return reinterpret_cast<const T*>(&distance_ + distance_); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  const T& operator[](Index i) const { return data()[i]; }

 private:
  int32_t distance_;
  int32_t size_;
};

struct Replayer;

class Context {
 public:
  Context(void* const* slots, Replayer& replayer, int depth)
      : slots_(slots), replayer_(replayer), depth_(depth) {}

  // Null for an absent input.
  template <typename T = uint8_t>
  const T* Get(In buffer) const {
    return buffer ? static_cast<const T*>(Address(buffer)) : nullptr;
  }
  template <typename T = uint8_t>
  T* Get(Out buffer) const {
    return static_cast<T*>(Address(buffer));
  }

  // Reports bad data; the replay stops once the kernel returns. Any thread may call it. The lowest
  // position wins, so the error does not depend on the number of threads.
  void Fail(int64_t value, int64_t position);

  // Calls `body(begin, end)` on consecutive ranges that cover [0, count), each a millisecond or two
  // of work for all threads. `cost` is in cycles per item. The replay may pause between ranges, and
  // later calls the kernel again, which skips those that are done. So a kernel that uses this
  // writes nothing outside `body`, and no `count` of its may depend on ThreadCount().
  template <typename Body>
  void InSteps(Index count, float cost, const Body& body) {
    RunSteps(count, cost, CallOnRange<Body>, &body);
  }

  // A ParallelFor in such steps.
  template <typename Body>
  void ParallelFor(Index count, float cost, const Body& body) {
    RunSharedSteps(count, cost, CallOnRange<Body>, &body);
  }

  // Replays a nested list as turn `turn` of this command, on the kernel's own thread. False means
  // that it failed or paused, and the kernel must return. After a pause the kernel is called again,
  // with `resumes()` true, and must first make this same call, for `resumed_turn()`.
  bool ReplayTurn(const int32_t* commands, int32_t count, void* const* slots, int64_t turn);
  bool resumes() const;
  int64_t resumed_turn() const { return done_; }

  // Replays a nested list to its end, on any thread. False means that it failed.
  bool ReplayWhole(const int32_t* commands, int32_t count, void* const* slots);

  void* const* slots() const { return slots_; }
  bool failed() const { return status_ != TFN_OK && status_ != TFN_PAUSED; }

 private:
  friend struct Replayer;

  void RunSteps(Index count, float cost, RangeFunction step, const void* body);
  void RunSharedSteps(Index count, float cost, RangeFunction step, const void* body);

  void* Address(In buffer) const {
    return static_cast<uint8_t*>(slots_[buffer.slot]) + buffer.byte_offset;
  }

  void* const* slots_;
  Replayer& replayer_;
  int depth_;
  SpinLock lock_;
  int32_t status_ = TFN_OK;
  // Of the present command's items: those done before a pause, and those of its earlier InSteps.
  int64_t done_ = 0;
  int64_t passed_ = 0;
};

// For a >= 0 and b > 0.
constexpr Index CeilDiv(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index RoundUp(Index a, Index b) { return CeilDiv(a, b) * b; }

}  // namespace tfn
