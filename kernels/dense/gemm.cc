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

// A recurrent layer reads one matrix at every step. Reading it in alternate directions begins with
// what is still in cache. A collision in this table costs only time.
bool TakesOddTurn(const float* b) {
  static std::atomic<bool> turns[61];
  std::atomic<bool>& turn = turns[reinterpret_cast<uintptr_t>(b) % std::size(turns)];
  const bool odd = turn.load(std::memory_order_relaxed);
  turn.store(!odd, std::memory_order_relaxed);
  return odd;
}

bool SuitsDots(const Product& p) {
  const bool along_k = !p.window && p.a_stride_k == 1 && p.b_stride_k == 1;
  return along_k && !p.accumulates && p.k >= 2 * kLanes && std::min(p.m, p.n) <= 2;
}

[[maybe_unused]] bool MayBeSparse(const Product& p) {
  const bool has_rows = !p.window && p.a_stride_k == 1 && p.b_stride_n <= 1 && p.k % 4 == 0;
  const bool is_large = p.m >= 16 && p.n >= kStripWidth && p.k >= 32;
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
  const bool shares_evenly = panels % threads == 0 || panels >= 8 * threads;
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

// In cycles. The extra rows stand for waiting for b, and the extra depth for storing y.
float CostOf(const Product& p) {
  return (p.m + 3.0f) * RoundUp(p.n, kLanes) * (p.k + 4) / kMacsPerCycle;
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
  ParallelFor(count * parts, CostOf(first) / parts + 100, [&](Index begin, Index end) HWY_ATTR {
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
  if (!c.packed) first.b_stride_k = c.b_stride_k, first.b_stride_n = c.n > 1 ? c.b_stride_n : 1;
  first.finish = Resolve(c, context);
  first.backwards = c.m <= kTileRows && TakesOddTurn(first.b);
  const auto select = [&](Index index, Product& p) HWY_ATTR {
    const Index offset = BatchOffset(c.batch, 4, 3, index);
    p.a += BatchOffset(c.batch, 4, 1, index);
    p.b += BatchOffset(c.batch, 4, 2, index);
    p.y += offset;
    p.finish = p.finish.At(0, offset);
  };
  const Index count = BatchCount(c.batch, 4);
  const float cost = static_cast<float>(c.m) * c.k * CeilDiv(c.n, kLanes) / 2;
  if (count < 2 || cost > kTinyCost || first.b_stride_n > 1 || c.k == 0 || SuitsDots(first)) {
    return MultiplyAll(first, count, select);
  }
  // Tiny products along the last axis go together.
  first.piece = PieceOf(c.k);
  const int32_t* axis = c.batch.data() + c.batch.size() - 4;
  first.a_repeat = axis[1], first.b_repeat = axis[2], first.y_repeat = axis[3];
  ParallelFor(count, cost + 40, [&](Index begin, Index end) HWY_ATTR {
    for (Product p; begin < end; begin += p.repeats + 1) {
      select(begin, p = first);
      p.repeats = std::min(end - begin, axis[0] - begin % axis[0]) - 1;
      MultiplyBlock(p);
    }
  });
}

TFN_SIMD_END
