// Chooses the kernel for a matrix product: tiles, dot products or the one that skips zeros.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// In cycles. A product that costs less takes longer to set up than to compute.
constexpr float kTinyCost = 500;
// In cycles: what it takes to set up such a product.
constexpr float kCostOfTinySetUp = 40;
// Up to this many rows or columns, most of a tile would be idle.
constexpr Index kMostLinesForDots = 2;
// A smaller product does not repay listing the places of its zeros.
constexpr Index kLeastSparseRows = 16, kLeastSparseDepth = 32;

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

}  // namespace

bool MayBeSparse(const Product& p) {
  const bool has_rows =
      !p.window && p.a_stride_k == 1 && p.b_stride_n <= 1 && p.k % kSparseStep == 0;
  const bool is_large = p.m >= kLeastSparseRows && p.n >= kStripWidth && p.k >= kLeastSparseDepth;
  return kSkipsZeros && has_rows && is_large && !p.accumulates && !p.by_dots;
}

void Multiply(const Product& p, Multiplier densely) {
  if constexpr (kSkipsZeros) {
    if (MayBeSparse(p)) return MultiplyIfSparse(p, densely);
  }
  densely(p);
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
  first.by_dots = SuitsDots(first);
  const auto select = [&](Index index, Product& p) HWY_ATTR {
    const Index offset = BatchOffset(c.batch, kBatchFields, kStrideInY, index);
    p.a += BatchOffset(c.batch, kBatchFields, kStrideInA, index);
    p.b += BatchOffset(c.batch, kBatchFields, kStrideInB, index);
    p.y += offset;
    p.finish = p.finish.At(0, offset);
  };
  const Index count = BatchCount(c.batch, kBatchFields);
  const float cost = static_cast<float>(c.m) * c.k * CeilDiv(c.n, kLanes) / 2;
  if (count < 2 || cost > kTinyCost || first.b_stride_n > 1 || c.k == 0 || first.by_dots) {
    return MultiplyAll(&context, first, count, select);
  }
  // Tiny products along the last axis go together.
  first.piece = PieceOf(c.k);
  const int32_t* axis = c.batch.data() + c.batch.size() - kBatchFields;
  first.a_repeat = axis[kStrideInA];
  first.b_repeat = axis[kStrideInB];
  first.y_repeat = axis[kStrideInY];
  context.ParallelFor(count, cost + kCostOfTinySetUp, [&](Index begin, Index end) HWY_ATTR {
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
