// Cuts one thread's product into blocks that stay in cache. Blocks hold whole pieces of a sum, or
// carry one on, so none of the choices here changes a result.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"

TFN_SIMD_BEGIN
namespace {

// A tile's rows of a stay in the first-level cache while a block of b streams from the second.
constexpr Index kMaxDepth = 512;
constexpr Index kBlockFloats = 64 * 1024;
constexpr Index kBlockRows = 8 * kTileRows;
constexpr Index kStagedFloats = (kBlockRows + kLanes) * (kMaxDepth + 2 * kLanes);

// How the tiles get at b.
enum class Access {
  // It is packed already.
  kPacked,
  // It is so small that it is as quick to read in place as packed.
  kSmall,
  // There are so few rows that packing would cost more than the product. b is read in place, along
  // few enough of its rows at once for the processor's prefetcher to follow.
  kStreamed,
  // Its short rows are read in place by a few tiles, which fetch the next block meanwhile.
  kFetched,
  // Each block is packed when its turn comes.
  kPackedByBlocks,
};

constexpr Index kSmallFloats = 6 * 1024;
constexpr Index kMostStreamedRows = 2 * kTileRows, kStreamedDepth = 32;
constexpr Index kMostFetchingRows = 16 * kTileRows, kLongestFetchedRow = 512;
// Up to this many rows, a product waits for a packed b to come from memory.
constexpr Index kMostWaitingRows = 256;
// The depth of a block that is read from end to end, and the size of one that is fetched ahead.
constexpr Index kLongDepth = 8 * kMaxDepth, kShortBlockFloats = kBlockFloats / 4;
constexpr Index kLeastRowsToFetchAhead = 3;
// A transposed a stays in cache up to this depth, unless its stride is a multiple of the other
// number, which puts its rows in the same few sets.
constexpr Index kMostDepthInPlace = 64, kCollidingStride = 64;

struct Blocking {
  Access access;
  Index depth, columns;
};

Index WholePieces(const Product& p, Index limit) {
  return std::min(EvenBlock(p.k, limit / p.piece * p.piece, p.piece), p.k);
}

Index WholePanels(const Product& p, Index limit) {
  return EvenBlock(p.n, std::max<Index>(limit / kPanelWidth, 1) * kPanelWidth, kPanelWidth);
}

bool FetchesPacked(const Product& p) { return kCanPrefetch && p.m >= kLeastRowsToFetchAhead; }

Blocking BlockingOfPacked(const Product& p) {
  Index deepest = kMaxDepth;
  // With no prefetching, memory is much quicker when whole panels are read from end to end.
  if (!kCanPrefetch && p.m <= kMostWaitingRows && (p.window || p.a_stride_k == 1)) {
    deepest = kLongDepth;
    const Index staged = kStagedFloats / std::min(p.m, kBlockRows) - 2 * kLanes;
    if (p.window) deepest = std::clamp(staged, kMaxDepth, deepest);
  }
  const Index depth = WholePieces(p, deepest);
  // Where the next block is fetched during this one, and a stays in cache, small blocks shorten
  // the wait for the first.
  const bool is_short = FetchesPacked(p) && !p.window && p.m * depth <= kBlockFloats;
  return {Access::kPacked, depth,
          WholePanels(p, (is_short ? kShortBlockFloats : kBlockFloats) / depth)};
}

Blocking BlockingOf(const Product& p) {
  if (p.b_stride_n == 0) return BlockingOfPacked(p);
  const Index depth = WholePieces(p, kMaxDepth), columns = WholePanels(p, kBlockFloats / depth);
  if (p.b_stride_n == 1 && depth * p.b_stride_k <= kSmallFloats) {
    return {Access::kSmall, depth, columns};
  }
  if (p.b_stride_n == 1 && !p.window) {
    if (p.m <= kMostStreamedRows) {
      return {Access::kStreamed, p.piece, WholePanels(p, kBlockFloats / kStreamedDepth)};
    }
    const bool is_short = std::max(p.n, p.b_stride_k) <= kLongestFetchedRow;
    if (kCanPrefetch && p.m <= kMostFetchingRows && is_short)
      return {Access::kFetched, p.piece, p.n};
  }
  return {Access::kPackedByBlocks, depth, columns};
}

bool RepaysCopyingA(const Product& p) {
  const bool is_transposed = p.a_stride_m == 1 && p.a_stride_k > kBlockRows;
  const bool leaves_cache = p.k > kMostDepthInPlace || p.a_stride_k % kCollidingStride == 0;
  return is_transposed && p.n > kPanelWidth && leaves_cache;
}

// b is in cache by now. Brings a there too, a few rows at a time.
void MultiplyByBlock(const Product& whole) {
  HWY_ALIGN float staged[kStagedFloats];
  const Index rows = EvenBlock(whole.m, kBlockRows, kTileRows);
  for (Index row = 0; row < whole.m; row += rows) {
    Product p = whole;
    KeepRows(p, row, rows);
    if (p.window && !p.patches_transposed) {
      p.a_stride_m = RoundUp(p.k, kLanes) + kLanes;
      p.a_stride_k = 1;
      GatherPatches(p, p.m, p.k, staged, p.a_stride_m);
      p.a = staged;
    } else if (p.window) {
      p.a_stride_m = 1;
      p.a_stride_k = p.m + kLanes;
      GatherPatches(p, p.k, p.m, staged, p.a_stride_k);
      p.a = staged;
    } else if (RepaysCopyingA(p)) {
      CopyRows(p.a, p.a_stride_k, staged, kBlockRows, p.k, p.m);
      p.a = staged;
      p.a_stride_k = kBlockRows;
    }
    MultiplyBlock(p);
  }
}

// One piece of the depth. `partial` holds the sums until its last rows of b are reached.
void MultiplyStreamed(const Product& p, float* partial) {
  const Index stride = RoundUp(p.n, kLanes);
  for (Index first = 0; first < p.k; first += kStreamedDepth) {
    Product part = p;
    KeepDepth(part, first, kStreamedDepth);
    if (first > 0) {
      part.carried = partial;
      part.carried_stride = stride;
    }
    const bool is_last = first + part.k == p.k;
    part.accumulates = is_last && p.accumulates;
    if (!is_last) {
      part.y = partial;
      part.y_stride = stride;
    }
    MultiplyBlock(part);
  }
}

// A line of y at a time: a column, or a row if those are fewer.
void MultiplyByDots(const Product& p) {
  for (Index i = 0; i < std::min(p.m, p.n); ++i) {
    Product line = p;
    if (p.m < p.n) {
      line.a = p.b;
      line.a_stride_m = p.b_stride_n;
      line.m = p.n;
      line.y_stride = 1;
      line.b = p.a + i * p.a_stride_m;
      line.y += i * p.y_stride;
    } else {
      KeepColumns(line, i, 1);
    }
    Dots(line);
  }
  ApplyFinish(p.finish, p.y, p.y_stride, p.m, p.n);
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
  if (first + count < p.k) p.finish = {};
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

TFN_NOINLINE void MultiplyInBlocks(const Product& whole) {
  if (whole.m == 0 || whole.n == 0) return;
  if (whole.k == 0) return MultiplyBlock(whole);
  if (whole.by_dots) return MultiplyByDots(whole);
  Product p = whole;
  p.piece = PieceOf(p.k);
  const auto [access, depth, columns] = BlockingOf(p);

  HWY_ALIGN float scratch[kBlockFloats];
  for (Index i = 0, count = CeilDiv(p.n, columns); i < count; ++i) {
    const Index column = (p.backwards ? count - 1 - i : i) * columns;
    for (Index first = 0; first < p.k; first += depth) {
      Product block = p;
      KeepColumns(block, column, columns);
      KeepDepth(block, first, depth);
      const bool is_last = first + depth >= p.k;
      if (access == Access::kStreamed) {
        MultiplyStreamed(block, scratch);
        continue;
      }
      if (access == Access::kPacked && FetchesPacked(p)) {
        block.b_lookahead = is_last ? columns * p.k - first * kPanelWidth : depth * kPanelWidth;
      } else if (access == Access::kFetched) {
        block.b_lookahead = is_last ? 0 : depth * p.b_stride_k;
      } else if (access == Access::kPackedByBlocks) {
        Pack(block.b, p.b_stride_k, p.b_stride_n, block.k, block.n, scratch);
        block.b = scratch;
        block.b_stride_k = 0;
        block.b_stride_n = 0;
        block.packed_k = block.k;
      }
      MultiplyByBlock(block);
    }
  }
}

TFN_SIMD_END
