// Cuts matrix products into steps, and shares those out between threads. It cuts only between rows
// and between panels, which changes no result.
#include "runtime/simd.h"

#include <numeric>

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN
namespace {

// With this many products for each thread, one more or less hardly matters.
constexpr Index kManyProducts = 6;
// In cycles: what it takes to set up a part, and the most that is done without a chance to pause.
constexpr float kCostOfPart = 300, kLongestStep = 8e6;
// So many rows repay packing b for them.
constexpr Index kRowsInStep = 32 * kMacsPerCycle;
// A thread pays this share of its time, so that a quicker one can take over some of its work.
constexpr float kPriceOfSlices = 0.04f;
constexpr float kMostHalvings = 4;
// A larger b leaves the second-level cache before it is read again.
constexpr Index kMostCachedFloats = 128 * 1024;

// In cycles for each float of an operand: reading it from cache, fetching it from memory while
// computing, waiting for it, copying it, and passing it to another core.
constexpr float kReading = 0.02f, kFetching = 0.15f, kWaiting = 0.4f, kCopying = 0.5f,
                kCrossing = 1;

// In cycles.
float CostOf(const Product& p) {
  // Waiting for b is like having more rows, and storing y like having more depth.
  constexpr float kRowsForWaiting = 3;
  constexpr Index kDepthForStoring = 4;
  const float depth = p.k + kDepthForStoring;
  return (p.m + kRowsForWaiting) * RoundUp(p.n, kLanes) * depth / kMacsPerCycle + kCostOfPart;
}

float CostOfFloatInA(const Product& p) {
  return p.window || p.a_stride_k != 1 || MayBeSparse(p) ? kCopying : kReading;
}

float CostOfFloatInB(const Product& p, Index columns) {
  if (p.b_stride_n != 0 || MayBeSparse(p)) return kCopying;
  return columns * p.k > kMostCachedFloats ? kFetching : kReading;
}

// A part of each of some products. Its columns are counted in panels.
struct Region {
  Range products, rows, panels;
};

// How a region of a product is cut: into cells, one for each thread, and those into slices.
struct Grid {
  Index down = 1, across = 1, slices = 1;
  bool slices_rows = true;
  // Slices hold whole multiples of this many rows or panels.
  Index unit = 1;
};

// In cycles. Cells above one another each read their columns of b. Cells side by side each read
// their rows of a, and those come from other cores, since most other kernels share out rows.
float CostOfCell(const Product& p, Index down, Index across) {
  const float rows = CeilDiv(p.m, down);
  const Index columns = std::min(p.n, CeilDiv(CeilDiv(p.n, kPanelWidth), across) * kPanelWidth);
  const float computing = std::max(rows / kMacsPerCycle, kWaiting);
  return (computing + std::max(CostOfFloatInB(p, columns), kFetching)) * columns * p.k +
         rows * (p.k + columns) * kCrossing * (across - 1) / across;
}

// The pool gives a thread half of its slices at a time, and each call reads one operand again.
Index SlicesOf(const Product& cell, Index units, float cost_of_operand) {
  const float calls = kPriceOfSlices * CostOf(cell) / (cost_of_operand + kCostOfPart);
  return std::min<Index>(units, 1 << static_cast<int>(std::min(calls, kMostHalvings)));
}

Grid GridOf(Product p, Index cells) {
  const Index panels = CeilDiv(p.n, kPanelWidth);
  Grid grid;
  float least = INFINITY;
  for (Index across = 1; across <= std::min(cells, panels); ++across) {
    const Index down = std::min(cells / across, p.m);
    const float cost = CostOfCell(p, down, across);
    if (cost < least) least = cost, grid = {down, across};
  }
  p.m /= grid.down;
  p.n = std::min(p.n, panels / grid.across * kPanelWidth);
  const Index unit = MayBeSparse(p) || p.m <= 2 ? kStripWidth / kPanelWidth : 1;
  const Index by_rows = SlicesOf(p, CeilDiv(p.m, kTileRows), CostOfFloatInB(p, p.n) * p.k * p.n);
  const Index by_columns =
      SlicesOf(p, CeilDiv(p.n, unit * kPanelWidth), CostOfFloatInA(p) * p.m * p.k);
  if (by_rows >= by_columns) return {grid.down, grid.across, by_rows, true, kTileRows};
  return {grid.down, grid.across, by_columns, false, unit};
}

void Keep(Product& p, Range rows, Range panels) {
  KeepRows(p, rows.begin, rows.size());
  KeepColumns(p, panels.begin * kPanelWidth, panels.size() * kPanelWidth);
}

void KeepSlices(Product& p, const Region& region, const Grid& grid, Index cell, Range slices) {
  const Index down = cell / grid.across, across = cell % grid.across;
  Range rows = Parts(region.rows, grid.down, {down, down + 1});
  Range panels = Parts(region.panels, grid.across, {across, across + 1});
  Range& sliced = grid.slices_rows ? rows : panels;
  const Range units = Parts({0, CeilDiv(sliced.size(), grid.unit)}, grid.slices, slices);
  sliced = {sliced.begin + units.begin * grid.unit,
            std::min(sliced.begin + units.end * grid.unit, sliced.end)};
  Keep(p, rows, panels);
}

void Share(const Product& first, const Region& region, Selector select, const void* closure) {
  Product sizes = first;
  Keep(sizes, region.rows, region.panels);
  const Index count = region.products.size(), threads = ThreadsFor(count * CostOf(sizes));
  // So many cells in each product that all threads get the same number.
  const bool are_whole = threads == 1 || count >= kManyProducts * threads;
  const Grid grid = are_whole ? Grid{} : GridOf(sizes, threads / std::gcd(count, threads));
  const Index cells = grid.down * grid.across;
  const auto multiply = [=](Index begin, Index end) HWY_ATTR {
    ForEachRectangle({begin, end}, grid.slices, [&](Range some, Range slices) HWY_ATTR {
      for (Index cell = some.begin; cell < some.end; ++cell) {
        Product p = first;
        select(closure, region.products.begin + cell / cells, p);
        are_whole ? Keep(p, region.rows, region.panels)
                  : KeepSlices(p, region, grid, cell % cells, slices);
        Multiply(p, MultiplyInBlocks);
      }
    });
  };
  ParallelFor(count * cells * grid.slices, CostOf(sizes) / (cells * grid.slices), multiply);
}

}  // namespace

void MultiplyAll(Context* context, const Product& first, Index count, Selector select,
                 const void* closure) {
  if (count == 0 || first.m == 0 || first.n == 0) return;
  const Range rows{0, first.m}, panels{0, CeilDiv(first.n, kPanelWidth)};
  if (!context) return Share(first, {{0, count}, rows, panels}, select, closure);
  const float cost = CostOf(first);
  if (cost <= kLongestStep) {
    return context->InSteps(count, cost, [&](Index begin, Index end) HWY_ATTR {
      Share(first, {{begin, end}, rows, panels}, select, closure);
    });
  }
  constexpr Index kPanelsInStrip = kStripWidth / kPanelWidth;
  const Index strips = CeilDiv(first.n, kStripWidth);
  const Index down = std::min<float>(cost / kLongestStep + 1, CeilDiv(first.m, kRowsInStep));
  const Index across = std::min<float>(cost / down / kLongestStep + 1, strips);
  for (Index i = 0; i < count; ++i) {
    context->InSteps(down * across, cost / (down * across), [&](Index begin, Index end) HWY_ATTR {
      ForEachRectangle({begin, end}, across, [&](Range lines, Range columns) HWY_ATTR {
        const Range some = Parts({0, strips}, across, columns);
        const Range kept{some.begin * kPanelsInStrip,
                         std::min(some.end * kPanelsInStrip, panels.end)};
        Share(first, {{i, i + 1}, Parts(rows, down, lines), kept}, select, closure);
      });
    });
  }
}

TFN_SIMD_END
