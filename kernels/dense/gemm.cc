// Cache blocking and threading of the matrix product.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// A tile's rows of a stay in the first-level cache while a block of b streams from the second.
constexpr Index kMaxDepth = 512;
constexpr Index kBlockFloats = 64 * 1024;
constexpr Index kBlockRows = 8 * kTileRows;
constexpr Index kStagedFloats = (kBlockRows + kLanes) * (kMaxDepth + 2 * kLanes);
// A b this small is as quick to read in place as packed.
constexpr Index kSmallFloats = 6 * 1024;
// With very few rows, packing would cost more than the product. b is then read in place, along
// few enough rows at once for the prefetcher to follow.
constexpr Index kStreamedDepth = 32;

// b is in cache by now. Brings a there too, a few rows at a time.
void MultiplyByBlock(const Product& whole) {
  HWY_ALIGN float staged[kStagedFloats];
  const Index rows = EvenBlock(whole.m, kBlockRows, kTileRows);
  for (Index row = 0; row < whole.m; row += rows) {
    Product p = whole;
    KeepRows(p, row, rows);
    if (p.window && !p.patches_transposed) {
      p.a_stride_m = RoundUp(p.k, kLanes) + kLanes, p.a_stride_k = 1;
      GatherPatches(p, p.m, p.k, staged, p.a_stride_m);
      p.a = staged;
    } else if (p.window) {
      p.a_stride_m = 1, p.a_stride_k = p.m + kLanes;
      GatherPatches(p, p.k, p.m, staged, p.a_stride_k);
      p.a = staged;
    } else if (p.a_stride_m == 1 && p.a_stride_k > kBlockRows && p.n > kPanelWidth &&
               (p.k > 64 || p.a_stride_k % 64 == 0)) {
      // A few columns of a transposed a stay in cache where they are, unless they share its sets.
      CopyRows(p.a, p.a_stride_k, staged, kBlockRows, p.k, p.m);
      p.a = staged, p.a_stride_k = kBlockRows;
    }
    MultiplyBlock(p);
  }
}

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
  const bool is_plain = !p.finish.scales && !p.accumulates;
  return has_rows && is_plain && p.m >= 16 && p.n >= kStripWidth && p.k >= 32 &&
         (p.piece == 0 || p.piece == PieceOf(p.k));
}

// From the first block of rows that has too few zeros, the rest is left to `plainly`.
[[maybe_unused]] void MultiplyIfSparse(const Product& p, Multiplier plainly) {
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
    plainly(block);
  }
  if (row >= p.m) return;
  block = p;
  KeepRows(block, row, p.m);
  plainly(block);
}

}  // namespace

void KeepRows(Product& p, Index first, Index count) {
  p.m = std::min(count, p.m - first);
  p.y += first * p.y_stride;
  p.finish = p.finish.At(0, first * p.y_stride);
  if (!p.window) {
    p.a += first * p.a_stride_m;
  } else {
    (p.patches_transposed ? p.first_tap : p.first_pixel) += first;
  }
}

void KeepColumns(Product& p, Index first, Index count) {
  p.n = std::min(count, p.n - first);
  p.b += first * (p.b_stride_n == 0 ? p.packed_k : p.b_stride_n);
  p.y += first;
  p.finish = p.finish.At(first, first);
}

void KeepDepth(Product& p, Index first, Index count) {
  if (first + count < p.k) p.finish = {.bias = p.finish.bias, .scales = p.finish.scales};
  p.k = std::min(count, p.k - first);
  p.accumulates |= first > 0;
  p.b += first * p.b_stride_k;
  if (p.b_stride_n == 0) p.packed_row += first;
  if (!p.window) {
    p.a += first * p.a_stride_k;
  } else {
    (p.patches_transposed ? p.first_pixel : p.first_tap) += first;
  }
}

TFN_NOINLINE void MultiplyPlainly(const Product& p) {
  if (p.m == 0 || p.n == 0) return;
  if (p.k == 0) return MultiplyBlock(p);
  if (SuitsDots(p)) {
    for (Index i = 0; i < std::min(p.m, p.n); ++i) {
      Product line = p;
      if (p.m < p.n) {
        line.a = p.b, line.a_stride_m = p.b_stride_n, line.m = p.n, line.y_stride = 1;
        line.b = p.a + i * p.a_stride_m, line.y += i * p.y_stride;
      } else {
        KeepColumns(line, i, 1);
      }
      Dots(line);
    }
    return ApplyFinish(p.finish, p.y, p.y_stride, p.m, p.n);
  }

  const Index piece = p.piece > 0 ? p.piece : PieceOf(p.k);
  // Blocks hold whole pieces, so that the order of a sum depends on k alone.
  const auto even_depth = [&](Index limit) {
    return std::min(EvenBlock(p.k, limit / piece * piece, piece), p.k);
  };
  Index depth = even_depth(kMaxDepth);
  // Few rows wait for memory, which is much quicker when whole panels are read from end to end.
  if (!kCanPrefetch && p.b_stride_n == 0 && p.m <= 256 && (p.window || p.a_stride_k == 1)) {
    const Index room =
        p.window ? kStagedFloats / std::min(p.m, kBlockRows) - 2 * kLanes : 8 * kMaxDepth;
    depth = even_depth(std::clamp(room, kMaxDepth, 8 * kMaxDepth));
  }
  const bool small = p.b_stride_n == 1 && depth * p.b_stride_k <= kSmallFloats;
  const bool streamed = p.b_stride_n == 1 && p.m <= 2 * kTileRows && !small && !p.window;
  if (streamed) depth = kStreamedDepth;
  // Short rows of b are read in place by a few tiles, which fetch the next block meanwhile.
  const bool in_place = kCanPrefetch && p.b_stride_n == 1 && p.m <= 16 * kTileRows && p.n <= 512 &&
                        p.b_stride_k <= 512 && !small && !streamed && !p.window;
  if (in_place) depth = piece;
  const bool packs = p.b_stride_n != 0 && !small && !streamed && !in_place;
  // Weights come from memory. Where the next block can be fetched during this one, and a stays in
  // cache, small blocks shorten the wait for the first.
  const bool fetches = kCanPrefetch && p.b_stride_n == 0 && p.m > 2;
  const Index floats =
      fetches && !p.window && p.m * depth <= kBlockFloats ? kBlockFloats / 4 : kBlockFloats;
  const Index columns =
      in_place ? p.n
               : EvenBlock(p.n, std::max<Index>(floats / depth / kPanelWidth, 1) * kPanelWidth,
                           kPanelWidth);

  HWY_ALIGN float packed[kBlockFloats];
  for (Index i = 0, count = CeilDiv(p.n, columns); i < count; ++i) {
    const Index column = (p.backwards ? count - 1 - i : i) * columns;
    for (Index first = 0; first < p.k; first += depth) {
      Product block = p;
      KeepColumns(block, column, columns);
      KeepDepth(block, first, depth);
      block.piece = piece;
      if (fetches) {
        block.b_lookahead =
            first + depth < p.k ? depth * kPanelWidth : columns * p.k - first * kPanelWidth;
      } else if (in_place) {
        block.b_lookahead = first + depth < p.k ? depth * p.b_stride_k : 0;
      } else if (packs) {
        Pack(block.b, p.b_stride_k, p.b_stride_n, block.k, block.n, packed);
        block.b = packed, block.b_stride_k = block.b_stride_n = 0, block.packed_k = block.k;
      }
      MultiplyByBlock(block);
    }
  }
}

void UseBalance(Product& p) {
  const float* flag = p.b + PackedSize(p.k, p.n);
  if (*flag == 0) return;
  p.finish.scales = flag + kLanes, p.table_stride = RoundUp(p.n, kLanes);
  p.takes_shortcut = p.m >= (kPairs ? 12 : 96) && p.a_stride_k == 1;
}

void MultiplyAndScale(const Product& p, Multiplier plainly) {
  if (p.m <= kMostScaledRows) return plainly(p);
  Product bare = p;
  bare.finish = {};
  plainly(bare);
  ApplyFinish(p.finish, p.y, p.y_stride, p.m, p.n);
}

void Multiply(const Product& p, Multiplier plainly) {
  if constexpr (!kPairs) {
    if (MayBeSparse(p)) return MultiplyIfSparse(p, plainly);
  }
  if (!p.finish.scales) return plainly(p);
  const Index rows = p.takes_shortcut ? EvenBlock(p.m, ShortcutRows(p), kPairs ? 1 : 2) : p.m;
  for (Index row = 0; row < p.m; row += rows) {
    Product block = p;
    KeepRows(block, row, rows);
    if (!p.takes_shortcut || !MultiplyByShortcut(block)) MultiplyAndScale(block, plainly);
  }
}

void MultiplyAll(const Product& first, Index count, Selector select, const void* closure) {
  if (count == 0 || first.m == 0 || first.n == 0) return;
  // Cutting by rows makes every part read all of b, and cutting by columns all of a. The smaller
  // operand is the one to repeat, unless that leaves threads with unequal work.
  const Index threads = ThreadCount();
  // Strassen's method takes rows and panels two at a time.
  const Index couple = first.takes_shortcut && !kPairs ? 2 : 1, width = couple * kPanelWidth;
  const Index tiles = CeilDiv(first.m, kTileRows), panels = CeilDiv(first.n, width);
  const bool even_panels = panels % threads == 0 || panels >= 8 * threads;
  // Pairing rewrites a, which is then the dearer to repeat unless b comes from memory.
  const Index weight = kPairs && first.takes_shortcut && first.k * first.n <= 1 << 19 ? 6 : 1;
  const bool by_columns =
      tiles < 2 * threads ? panels > tiles : first.n > weight * first.m && even_panels;
  const Index unit = by_columns ? width : couple,
              units = CeilDiv(by_columns ? first.n : first.m, unit);
  // Extra parts let a quick thread relieve a slow one, while they stay large enough to be cheap.
  const Index least = !first.takes_shortcut ? 128 : by_columns ? 1024 : 256;
  const Index rounds = std::clamp<Index>(units * unit / (least * threads), 1, 4);
  const Index parts = threads == 1 || count >= 4 * threads
                          ? 1
                          : std::min(by_columns ? panels : tiles, threads * rounds);

  // Few rows leave the product waiting for b.
  const float rows = static_cast<float>(first.m) + 3;
  const float cost = rows * RoundUp(first.n, kLanes) * (first.k + 4) / (kMacsPerCycle * parts);
  ParallelFor(count * parts, cost + 100, [&](Index begin, Index end) HWY_ATTR {
    while (begin < end) {
      // Neighbouring parts of one product are done as one.
      const Index index = begin / parts, last = std::min(end, (index + 1) * parts) - 1;
      const Index from = Part(units, parts, begin % parts).begin * unit;
      const Index to = Part(units, parts, last % parts).end * unit;
      Product p = first;
      select(closure, index, p);
      (by_columns ? KeepColumns : KeepRows)(p, from, to - from);
      Multiply(p);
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
  if (c.balanced) UseBalance(first);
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
  if (count < 2 || cost > 500 || first.b_stride_n > 1 || c.balanced || SuitsDots(first)) {
    return MultiplyAll(first, count, select);
  }
  // Tiny products cost less than setting them up, so those along the last axis go together.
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
