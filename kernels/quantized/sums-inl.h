// A block of integer sums, a panel wide, and what turns it into results.
#include "quantized/levels-inl.h"

#if defined(TFN_QUANTIZED_SUMS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_QUANTIZED_SUMS_INL_H_
#undef TFN_QUANTIZED_SUMS_INL_H_
#else
#define TFN_QUANTIZED_SUMS_INL_H_
#endif

TFN_SIMD_BEGIN

// For a vector of columns. A result is (sum - zero * total) * scale + row sum * offset + bias.
// With float32 activations there are no row sums, and `offset` is the weights' zero.
struct Columns {
  // What a sum starts from, which allows for a fixed zero and for the Dot.
  int32_t start[kLanes];
  float scale[kLanes], bias[kLanes], total[kLanes], offset[kLanes];
};
static_assert(sizeof(Columns) == kColumnNumbers * sizeof(VF));

// A row's own grid.
struct RowRange {
  float scale, zero;
};

// Sums pass through the first cache on their way to being finished. That frees all the registers
// for the tiles, and one copy of the finishing code serves every shape of tile.
constexpr Index kSumRows = kLanes < 16 ? 60 : 24;
using SumRow = int32_t[kLevelLanes];

constexpr bool kHasManyRegisters = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;

// One panel of weights, and how a row of activations meets it.
struct Panel {
  const int32_t* runs;
  Index run_count, run_length;
  const uint8_t* weights;
  Index vectors;
  const Columns* columns;
  // The tiles share the fetching of the next panel.
  const uint8_t* ahead;
  Index ahead_step;
};

// Sums up to kSumRows rows, of levels or of floats. The sums of floats are floats.
using Summer = void (*)(Panel& panel, const uint8_t* const* rows, Index count, SumRow* to);
Summer IntegerSummer();
Summer FloatSummerFor(DType weights);

constexpr Index kMatrixRows = 32;
#ifdef __linux__
constexpr bool kMayHaveMatrixUnit = HWY_TARGET == HWY_AVX3;
#else
constexpr bool kMayHaveMatrixUnit = false;
#endif

// A thread's use of the processor's matrix unit, which needs its rows evenly spaced.
class MatrixUnit {
 public:
  // How many rows it can gather at once. 0 if there is no unit, or if it would gain nothing.
  static Index MostRows(Index rows, Index depth);

  MatrixUnit();
  ~MatrixUnit();

  // Joins each row's runs in a copy, at which `rows` then point.
  void Gather(const List<int32_t>& runs, Index length, const uint8_t** rows, Index count);

  // The Summer for up to kMatrixRows gathered rows.
  static void Sum(Panel& panel, const uint8_t* const* rows, Index count, SumRow* to);

 private:
  static constexpr Index kGatheredBytes = 512 << 10;
  alignas(64) uint8_t gathered_[kGatheredBytes + kLevelLanes];
};

// Where a block of sums goes. The pointers are to the block's first row and column.
struct Results {
  const Columns* columns;
  Index width;
  // Levels or floats. The residual has the same stride.
  void* y;
  Index stride;
  float low, high;
  // Each of these may be absent. Levels take only the first.
  const float* row_sums;
  const RowRange* ranges;
  const float* residual;
  const float* slopes;
  Curve curve;
  bool has_float_sums;
};

// It may overwrite the sums.
using Finisher = void (*)(SumRow* sums, Index rows, const Results& results);
Finisher FinisherFor(bool gives_levels, Index vectors);

TFN_SIMD_END

#endif
