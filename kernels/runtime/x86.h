// What an x86 processor has, and its system has switched on. `__builtin_cpu_supports` would need a
// runtime library that not every compiler brings.
#pragma once

#ifdef __x86_64__
#include <cpuid.h>

namespace tfn {

struct X86 {
  // With FMA, BMI2 and F16C.
  bool avx2 = false;
  // F, VL, DQ and BW.
  bool avx512 = false;
  bool avx_vnni = false;
  bool avx512_vnni = false;

  static const X86& Get() {
    static const X86 features;
    return features;
  }

 private:
  static bool HasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

  X86() {
    constexpr unsigned kAvxRegisters = 0x06, kAvx512Registers = 0xe6;
    unsigned a, b, c, d, saved;
    __cpuid(1, a, b, c, d);
    if (!HasAll(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return;
    asm volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return;
    avx2 = HasAll(saved, kAvxRegisters) && HasAll(b, bit_AVX2 | bit_BMI2);
    avx512 = avx2 && HasAll(saved, kAvx512Registers) &&
             HasAll(b, bit_AVX512F | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW);
    avx512_vnni = HasAll(c, bit_AVX512VNNI);
    if (a == 0) return;
    __cpuid_count(7, 1, a, b, c, d);
    avx_vnni = HasAll(a, bit_AVXVNNI);
  }
};

}  // namespace tfn
#endif
