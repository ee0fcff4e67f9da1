// Sums products of levels on x86's matrix unit (AMX), for which Highway has no words. It reads the
// same packed weights as the vector tiles, and gives the same sums.
#include "runtime/simd.h"

#include "quantized/sums-inl.h"

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#endif

TFN_SIMD_BEGIN
#if HWY_TARGET == HWY_AVX3 && defined(__linux__)
namespace {

// A register holds this many rows, each as long as a vector.
constexpr Index kSide = kMatrixRows / 2;
static_assert(kSide * kQuad == kMatrixDepth && kMatrixDepth == kLevelLanes);

// With fewer rows or less depth, the vector tiles are as quick.
constexpr Index kLeastRows = 8, kLeastDepth = 24;

// Linux gives a process the unit's registers only when it asks, since they make signal frames
// larger.
bool AskForMatrixUnit() {
  constexpr unsigned kTileAndInt8 = 3 << 24;
  constexpr long kRequestPermission = 0x1023, kTileData = 18;
  unsigned a, b, c, d;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (d & kTileAndInt8) == kTileAndInt8 &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

bool HasMatrixUnit() {
  enum Answer { kUnknown, kNo, kYes };
  static constinit std::atomic<Answer> answer{kUnknown};
  if (answer == kUnknown) answer = AskForMatrixUnit() ? kYes : kNo;
  return answer == kYes;
}

// An odd number of cache lines, so that a register's rows do not fall into a few sets of the cache.
constexpr Index GatheredStride(Index depth) {
  return (CeilDiv(depth, kMatrixDepth) | 1) * kMatrixDepth;
}

Index DepthOf(const Panel& p) { return p.run_count * RoundUp(p.run_length, kQuad); }

template <int kTo>
TFN_INLINE void LoadMatrix(const void* from, Index stride) {
  asm volatile("tileloadd (%0,%1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(kTo) : "memory");
}

// For the weights, so that they do not push the rows out of the first cache.
template <int kTo>
TFN_INLINE void StreamMatrix(const void* from, Index stride) {
  asm volatile("tileloaddt1 (%0,%1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(kTo) : "memory");
}

template <int kFrom>
TFN_INLINE void StoreSums(int32_t* to) {
  asm volatile("tilestored %%tmm%c2, (%0,%1)" ::"r"(to), "r"(sizeof(SumRow)), "i"(kFrom)
               : "memory");
}

template <int kSums, int kRows, int kWeights>
TFN_INLINE void AddProducts() {
  asm volatile("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(kSums), "i"(kRows), "i"(kWeights));
}

// Registers 0 to 3 hold the sums, 4 and 5 the rows, and 6 and 7 the weights.
template <bool kIsTall, bool kIsWide>
TFN_NOINLINE void SumSquare(Panel& p, Index vector, const uint8_t* rows, SumRow* to) {
  const Index depth = DepthOf(p), stride = GatheredStride(depth), step = p.vectors * kLevelLanes;
  LoadMatrix<0>(p.columns[vector].start, 0);
  if constexpr (kIsWide) LoadMatrix<1>(p.columns[vector + 1].start, 0);
  if constexpr (kIsTall) LoadMatrix<2>(p.columns[vector].start, 0);
  if constexpr (kIsTall && kIsWide) LoadMatrix<3>(p.columns[vector + 1].start, 0);
  const uint8_t *weights = p.weights + vector * kLevelLanes, *ahead = p.ahead;
  const Index lines_ahead = CeilDiv(p.ahead_step, kLevelLanes);
  for (Index k = 0; k < depth; k += kMatrixDepth, weights += kSide * step) {
    LoadMatrix<4>(rows + k, stride);
    StreamMatrix<6>(weights, step);
    AddProducts<0, 4, 6>();
    if constexpr (kIsWide) {
      StreamMatrix<7>(weights + kLevelLanes, step);
      AddProducts<1, 4, 7>();
    }
    if constexpr (kIsTall) {
      LoadMatrix<5>(rows + kSide * stride + k, stride);
      AddProducts<2, 5, 6>();
      if constexpr (kIsWide) AddProducts<3, 5, 7>();
    }
    for (Index i = 0; i < lines_ahead; ++i, ahead += kLevelLanes) __builtin_prefetch(ahead, 0, 2);
  }
  p.ahead = ahead;
  StoreSums<0>(to[0] + vector * kLanes);
  if constexpr (kIsWide) StoreSums<1>(to[0] + (vector + 1) * kLanes);
  if constexpr (kIsTall) StoreSums<2>(to[kSide] + vector * kLanes);
  if constexpr (kIsTall && kIsWide) StoreSums<3>(to[kSide] + (vector + 1) * kLanes);
}

template <bool kIsTall>
TFN_INLINE void SumAcross(Panel& p, const uint8_t* rows, SumRow* to) {
  Index vector = 0;
  for (; vector + 2 <= p.vectors; vector += 2) SumSquare<kIsTall, true>(p, vector, rows, to);
  if (vector < p.vectors) SumSquare<kIsTall, false>(p, vector, rows, to);
}

}  // namespace

Index MatrixUnit::MostRows(Index rows, Index depth) {
  if (rows < kLeastRows || depth < kLeastDepth || !HasMatrixUnit()) return 0;
  return kGatheredBytes / GatheredStride(depth) / kMatrixRows * kMatrixRows;
}

MatrixUnit::MatrixUnit() {
  struct alignas(64) Shapes {
    uint8_t palette[16] = {1};
    uint16_t bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
    uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
  };
  static constexpr Shapes kWhole;
  asm volatile("ldtilecfg %0" ::"m"(kWhole));
}

// Otherwise each switch of threads would save the registers.
MatrixUnit::~MatrixUnit() { asm volatile("tilerelease"); }

void MatrixUnit::Gather(const List<int32_t>& runs, Index length, const uint8_t** rows,
                        Index count) {
  const Index run_bytes = RoundUp(length, kQuad), depth = runs.size() * run_bytes;
  const Index stride = GatheredStride(depth);
  for (Index i = 0; i < count; ++i) {
    uint8_t* to = gathered_ + i * stride;
    for (const int32_t run : runs) {
      const uint8_t* from = rows[i] + run;
      for (Index k = 0; k < run_bytes; k += kLevelLanes) {
        hn::StoreU(hn::LoadU(d8, from + k), d8, to + k);
      }
      to += run_bytes;
    }
    // These meet whatever follows the weights.
    if (depth % kMatrixDepth != 0) hn::StoreU(hn::Zero(d8), d8, to);
    rows[i] = to - depth;
  }
}

void MatrixUnit::Sum(Panel& p, const uint8_t* const* rows, Index count, SumRow* to) {
  if (count > kSide) return SumAcross<true>(p, rows[0], to);
  SumAcross<false>(p, rows[0], to);
}

#endif
TFN_SIMD_END
