#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tfn {

// Says, while it lives, whether its thread takes denormal numbers for zero, as TensorFlow's threads
// do. Many processors are a hundred times slower on them. WebAssembly has no such mode.
class FlushDenormals {
 public:
  explicit FlushDenormals(bool on = true) { Write(on ? saved_ | kFlush : saved_ & ~kFlush); }
  ~FlushDenormals() { Write(saved_); }

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kFlush = 0x8040;  // In results, and in operands.
  static uint64_t Read() { return _mm_getcsr(); }
  static void Write(uint64_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
  static constexpr uint64_t kFlush = 1 << 24;
  static uint64_t Read() { return __builtin_arm_rsr64("fpcr"); }
  static void Write(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }
#else
  static constexpr uint64_t kFlush = 0;
  static uint64_t Read() { return 0; }
  static void Write(uint64_t) {}
#endif

  const uint64_t saved_ = Read();
};

}  // namespace tfn
