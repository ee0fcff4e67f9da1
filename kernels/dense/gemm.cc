// Shares matrix products out between threads, and between the dense and the sparse kernel.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// Extra parts let a quick thread relieve a slow one, while they have this many rows or columns.
constexpr Index kLeastLinesInExtraPart = 128, kMostPartsForThread = 4;
// In cycles. A product that costs less takes longer to set up than to compute.
constexpr float kTinyCost = 500;
// In cycles: what it takes to set up a part, and a tiny product.
constexpr float kCostOfPart = 100, kCostOfTinySetUp = 40;
// With this many panels for each thread, one more or less hardly matters.
constexpr Index kManyPanels = 8;
// Up to this many rows or columns, most of a tile would be idle.
constexpr Index kMostLinesForDots = 2;
// A smaller product does not repay listing the places of its zeros.
[[maybe_unused]] constexpr Index kLeastSparseRows = 16, kLeastSparseDepth = 32;

// The numbers that a Gemm's batch has for each axis.
enum BatchField : Index { kAxisSize, kStrideInA, kStrideInB, kStrideInY, kBatchFields };

// A recurrent layer reads one matrix at every step. Reading it in alternate directions begins with
// what is still in cache. A collision in this table costs only time.
bool TakesOddTurn(const float* b) {
  // A prime, since addresses are multiples of a power of two.
  constexpr Index kTableSize = 61;
  static std::atomic<bool> turns[kTableSize];
  std::atomic<bool>& turn = turns[reinterpret_cast<uintptr_t>(b) % std::size(turns)];
  const bool odd = turn.load(std::memory_order_relaxed);
  turn.store(!odd, std::memory_order_relaxed);
  return odd;
}

bool SuitsDots(const Product& p) {
  const bool along_k = !p.window && p.a_stride_k == 1 && p.b_stride_k == 1;
  return along_k && !p.accumulates && p.k >= 2 * kLanes && std::min(p.m, p.n) <= kMostLinesForDots;
}

[[maybe_unused]] bool MayBeSparse(const Product& p) {
  const bool has_rows =
      !p.window && p.a_stride_k == 1 && p.b_stride_n <= 1 && p.k % kSparseStep == 0;
  const bool is_large = p.m >= kLeastSparseRows && p.n >= kStripWidth && p.k >= kLeastSparseDepth;
  return has_rows && is_large && !p.accumulates && !p.by_dots;
}

// From the first block of rows that has too few zeros, the rest is left to `densely`.
[[maybe_unused]] void MultiplyIfSparse(const Product& p, Multiplier densely) {
  const Index rows = EvenBlock(p.m, kMostSparseRows, 1), columns = p.n / kStripWidth * kStripWidth;
  Product block = p;
  Index row = 0;
  for (; row < p.m; row += rows) {
    block = p;
    KeepRows(block, row, rows);
    KeepColumns(block, 0, columns);
    if (!MultiplySparse(block)) break;
  }
  if (row > 0 && columns < p.n) {
    block = p;
    KeepRows(block, 0, row);
    KeepColumns(block, columns, p.n);
    densely(block);
  }
  if (row >= p.m) return;
  block = p;
  KeepRows(block, row, p.m);
  densely(block);
}

// Cutting by rows makes every part read all of b, and cutting by columns all of a. The smaller
// operand is the one to repeat, unless that leaves threads with unequal work.
bool CutsByColumns(const Product& p, Index threads) {
  const Index tiles = CeilDiv(p.m, kTileRows), panels = CeilDiv(p.n, kPanelWidth);
  if (tiles < 2 * threads) return panels > tiles;
  const bool shares_evenly = panels % threads == 0 || panels >= kManyPanels * threads;
  return p.n > p.m && shares_evenly;
}

// How many parts to cut each of `count` products into.
Index PartsOf(const Product& p, Index count, bool by_columns, Index threads) {
  if (threads == 1 || count >= kMostPartsForThread * threads) return 1;
  const Index lines = by_columns ? p.n : p.m;
  const Index rounds =
      std::clamp<Index>(lines / (kLeastLinesInExtraPart * threads), 1, kMostPartsForThread);
  return std::min(CeilDiv(lines, by_columns ? kPanelWidth : kTileRows), threads * rounds);
}

// In cycles.
float CostOf(const Product& p) {
  // Waiting for b is like having more rows, and storing y like having more depth.
  constexpr float kRowsForWaiting = 3;
  constexpr Index kDepthForStoring = 4;
  return (p.m + kRowsForWaiting) * RoundUp(p.n, kLanes) * (p.k + kDepthForStoring) / kMacsPerCycle;
}

}  // namespace

void Multiply(const Product& p, Multiplier densely) {
  if constexpr (kSkipsZeros) {
    if (MayBeSparse(p)) return MultiplyIfSparse(p, densely);
  }
  densely(p);
}

void MultiplyAll(const Product& first, Index count, Selector select, const void* closure) {
  if (count == 0 || first.m == 0 || first.n == 0) return;
  const Index threads = ThreadCount();
  const bool by_columns = CutsByColumns(first, threads), by_dots = SuitsDots(first);
  const Index parts = PartsOf(first, count, by_columns, threads);
  const Index unit = by_columns ? kPanelWidth : 1;
  const Index units = CeilDiv(by_columns ? first.n : first.m, unit);
  const float cost = CostOf(first) / parts + kCostOfPart;
  ParallelFor(count * parts, cost, [&](Index begin, Index end) HWY_ATTR {
    while (begin < end) {
      // Neighbouring parts of one product are done as one.
      const Index index = begin / parts, last = std::min(end, (index + 1) * parts) - 1;
      const Index from = Part(units, parts, begin % parts).begin * unit;
      const Index to = Part(units, parts, last % parts).end * unit;
      Product p = first;
      p.by_dots = by_dots;
      select(closure, index, p);
      (by_columns ? KeepColumns : KeepRows)(p, from, to - from);
      Multiply(p, MultiplyInBlocks);
      begin = last + 1;
    }
  });
}

TFN_KERNEL(Gemm) {
  Product first = PackedProduct(context.Get<float>(c.a), c.a_stride_m, context.Get<float>(c.b),
                                context.Get<float>(c.y), c.y_stride_m, c.m, c.n, c.k);
  first.a_stride_k = c.a_stride_k;
  // A lone column may come with any stride, but 0 would mean packed.
  if (!c.packed) {
    first.b_stride_k = c.b_stride_k;
    first.b_stride_n = c.n > 1 ? c.b_stride_n : 1;
  }
  first.finish = Resolve(c, context);
  first.backwards = c.m <= kTileRows && TakesOddTurn(first.b);
  const auto select = [&](Index index, Product& p) HWY_ATTR {
    const Index offset = BatchOffset(c.batch, kBatchFields, kStrideInY, index);
    p.a += BatchOffset(c.batch, kBatchFields, kStrideInA, index);
    p.b += BatchOffset(c.batch, kBatchFields, kStrideInB, index);
    p.y += offset;
    p.finish = p.finish.At(0, offset);
  };
  const Index count = BatchCount(c.batch, kBatchFields);
  const float cost = static_cast<float>(c.m) * c.k * CeilDiv(c.n, kLanes) / 2;
  if (count < 2 || cost > kTinyCost || first.b_stride_n > 1 || c.k == 0 || SuitsDots(first)) {
    return MultiplyAll(first, count, select);
  }
  // Tiny products along the last axis go together.
  first.piece = PieceOf(c.k);
  const int32_t* axis = c.batch.data() + c.batch.size() - kBatchFields;
  first.a_repeat = axis[kStrideInA];
  first.b_repeat = axis[kStrideInB];
  first.y_repeat = axis[kStrideInY];
  ParallelFor(count, cost + kCostOfTinySetUp, [&](Index begin, Index end) HWY_ATTR {
    while (begin < end) {
      Product p = first;
      select(begin, p);
      p.repeats = std::min(end - begin, axis[kAxisSize] - begin % axis[kAxisSize]) - 1;
      MultiplyBlock(p);
      begin += p.repeats + 1;
    }
  });
}

TFN_SIMD_END
