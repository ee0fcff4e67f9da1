// Products that skip the zeros in a, which after a ReLU are half of it or more. A row at a time
// meets a strip of b in the first-level cache. The sums are in the tiles' order, so the two give
// the same results.
#include "runtime/simd.h"

#include "dense/tile-inl.h"

#if HWY_TARGET != HWY_AVX3
TFN_SIMD_BEGIN
namespace {

constexpr Index kVectors = kStripWidth / kLanes;
constexpr Index kMostPieces = 8;
// Each step loads a vector for each multiplication, so it is slower than a tile's.
constexpr Index kMostPercent = 55;
// A few rows tell, at little cost, whether to go on.
constexpr Index kSampledRows = 4;
// Moves four places, a byte each, on by one step.
constexpr uint32_t kStepOfPlaces = kSparseStep * 0x01010101;

// For each set of four bits, the places of those that are set, a byte each.
constexpr auto kPlaces = [] {
  constexpr int kSets = 1 << kSparseStep;
  std::array<uint32_t, kSets> places{};
  for (int bits = 0; bits < kSets; ++bits) {
    for (int i = kSparseStep - 1; i >= 0; --i) {
      if (bits >> i & 1) places[bits] = places[bits] << 8 | i;
    }
  }
  return places;
}();

// The places of the elements that are not zero, in a piece of a row.
struct List {
  uint8_t places[kLongestSum];
  uint32_t count;
};

// Returns the sum of the counts.
TFN_NOINLINE Index MakeLists(const float* a, Index stride, Index rows, Index depth, List* lists) {
  const hn::FixedTag<float, kSparseStep> d;
  Index total = 0;
  for (; rows > 0; --rows, a += stride, ++lists) {
    uint8_t* to = lists->places;
    uint32_t base = 0;
    HWY_UNROLL(4)
    for (Index i = 0; i < depth; i += kSparseStep, base += kStepOfPlaces) {
      const uint32_t bits = hn::BitsFromMask(d, hn::Ne(hn::LoadU(d, a + i), hn::Zero(d)));
      const uint32_t places = kPlaces[bits] + base;
      hwy::CopyBytes<sizeof(places)>(&places, to);
      to += std::popcount(bits);
    }
    lists->count = to - lists->places;
    total += lists->count;
  }
  return total;
}

// False if an element is not finite, so that zero times it would not be zero.
TFN_NOINLINE bool CopyStrip(const Product& p, float* to) {
  const bool packed = p.b_stride_n == 0;
  const Index step = packed ? kPanelWidth : p.b_stride_k;
  const Index panel = (packed ? p.packed_k : 1) * kPanelWidth;
  const float* from = p.b + p.packed_row * step;
  VF total = hn::Zero(df);
  for (const float* end = to + p.k * kStripWidth; to != end; to += kStripWidth, from += step) {
    VF sum = hn::Zero(df);
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      const VF v = hn::LoadU(df, from + j / kPanelVectors * panel + j % kPanelVectors * kLanes);
      hn::Store(v, df, to + j * kLanes);
      sum = j == 0 ? v : hn::Add(sum, v);
    }
    total = hn::Add(total, sum);
  }
  return hn::AllTrue(df, hn::IsFinite(total));
}

TFN_NOINLINE void MultiplyStrip(const Product& p, const float* strip, const List* list,
                                bool is_last) {
  for (Index row = 0; row < p.m; ++row, ++list) {
    const float* a = p.a + row * p.a_stride_m;
    VF sums[1][kVectors];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) sums[0][j] = hn::Zero(df);
    for (const uint8_t *at = list->places, *end = at + list->count; at != end; ++at) {
      const VF factor = hn::Set(df, a[*at]);
      const float* b = strip + *at * kStripWidth;
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
        sums[0][j] = hn::MulAdd(factor, hn::Load(df, b + j * kLanes), sums[0][j]);
      }
    }
    const Index offset = row * p.y_stride;
    float* y = p.y + offset;
    if (p.accumulates) AddRows(y, 0, sums);
    if (is_last) FinishTile(p.finish, 0, offset, 0, sums);
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) hn::StoreU(sums[0][j], df, y + j * kLanes);
  }
}

}  // namespace

bool MultiplySparse(const Product& p) {
  List lists[kMostPieces * kMostSparseRows];
  HWY_ALIGN float strip[kLongestSum * kStripWidth];
  const Index piece = PieceOf(p.k), stretch = kMostPieces * piece;
  const Index nonzeros =
      MakeLists(p.a, p.m / kSampledRows * p.a_stride_m, kSampledRows, piece, lists);
  if (100 * nonzeros > kMostPercent * kSampledRows * piece) return false;

  for (Index begin = 0; begin < p.k; begin += stretch) {
    const Index end = std::min(begin + stretch, p.k);
    for (Index column = 0; column < p.n; column += kStripWidth) {
      List* list = lists;
      for (Index first = begin; first < end; first += piece, list += p.m) {
        Product part = p;
        KeepColumns(part, column, kStripWidth);
        KeepDepth(part, first, piece);
        if (column == 0) MakeLists(part.a, p.a_stride_m, p.m, part.k, list);
        if (!CopyStrip(part, strip)) return false;
        MultiplyStrip(part, strip, list, first + piece >= p.k);
      }
    }
  }
  ApplyCurve(p.finish, p.y, p.y_stride, p.m, p.n);
  return true;
}

TFN_SIMD_END
#endif
