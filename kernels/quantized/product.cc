// Products and convolutions with narrow weights. Rows are read where they lie, not gathered.
#include "runtime/simd.h"

#include "dense/window.h"
#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

// The numbers that the command has for each axis of its rows, and of its batch.
enum RowField : Index { kRowCount, kRowInX, kRowInRanges, kRowFields };
enum BatchField : Index { kInX = 1, kInRanges, kInMatrices, kInY, kInSlopes, kBatchFields };

// Some neighbouring rows of one product of the batch.
struct RowBlock {
  Index first, count;
  const uint8_t* starts[kMostBlockRows];
  RowRange ranges[kMostBlockRows];
};

void LocateRows(const List<int32_t>& axes, const uint8_t* x, Index element, const RowRange* ranges,
                RowBlock& b) {
  const int32_t* inner = axes.end() - kRowFields;
  const Index step = inner[kRowInX] * element, range_step = inner[kRowInRanges];
  for (Index i = 0; i < b.count;) {
    const Index row = b.first + i;
    const Index end = std::min(b.count, i + inner[kRowCount] - row % inner[kRowCount]);
    if (ranges) {
      const RowRange* range = ranges + BatchOffset(axes, kRowFields, kRowInRanges, row);
      for (Index j = i; j < end; ++j, range += range_step) b.ranges[j] = *range;
    }
    const uint8_t* start = x + BatchOffset(axes, kRowFields, kRowInX, row) * element;
    for (; i < end; ++i, start += step) b.starts[i] = start;
  }
}

}  // namespace

TFN_KERNEL(NarrowProduct) {
  const Index m = BatchCount(c.rows, kRowFields);
  const Index panels = CeilDiv(c.n, kLevelLanes);
  const Index depth = c.runs.size() * RoundUp(c.length, c.x_is_levels ? kQuad : 1);
  const Index column_bytes = depth * ElementBytes(c.dtype);
  const Index x_element = c.x_is_levels ? 1 : sizeof(float);
  const Index y_element = c.y_is_levels ? 1 : sizeof(float);

  Summer sum_rows = c.x_is_levels ? IntegerSummer() : FloatSummerFor(c.dtype);
  Index gathered_rows = 0;
  if constexpr (kMayHaveMatrixUnit) {
    if (c.x_is_levels) gathered_rows = MatrixUnit::MostRows(m, depth);
    if (gathered_rows > 0) sum_rows = MatrixUnit::Sum;
  }
  const Index most_rows =
      gathered_rows > 0 ? std::min<Index>(gathered_rows, c.block_rows) : c.block_rows;
  const Index rows_at_once = gathered_rows > 0 ? kMatrixRows : kSumRows;

  // Panels [begin, end) of one block of rows.
  const auto multiply = [&](Index product, Index block, Index begin, Index end,
                            MatrixUnit* unit) HWY_ATTR {
    const auto offset = [&](Index field) {
      return BatchOffset(c.batch, kBatchFields, field, product);
    };
    RowBlock rows;
    rows.first = block * most_rows;
    rows.count = std::min(most_rows, m - rows.first);
    const RowRange* ranges =
        c.ranges ? context.Get<RowRange>(c.ranges) + offset(kInRanges) : nullptr;
    LocateRows(c.rows, context.Get(c.x) + offset(kInX) * x_element, x_element, ranges, rows);
    if constexpr (kMayHaveMatrixUnit) {
      if (unit) unit->Gather(c.runs, c.length, rows.starts, rows.count);
    }
    const Index matrix = offset(kInMatrices), in_y = offset(kInY), in_slopes = offset(kInSlopes);
    // The passes over a panel share the fetching of the next one.
    const Index ahead_step =
        unit ? kMatrixDepth * kLevelLanes / 2 / CeilDiv(rows.count, kMatrixRows)
             : std::min<Index>(CeilDiv(kQuad * kLevelLanes * 6, rows.count), 64);
    alignas(64) SumRow sums[std::max(kSumRows, kMatrixRows)];
    for (Index column = begin * kLevelLanes; column < end * kLevelLanes; column += kLevelLanes) {
      const Index packed_column = matrix * RoundUp(c.n, kLanes) + column;
      const uint8_t* weights = context.Get(c.weights) + packed_column * column_bytes;
      Panel panel{.runs = c.runs.data(),
                  .run_count = c.runs.size(),
                  .run_length = c.length,
                  .weights = weights,
                  .vectors = PanelVectors(c.n, column),
                  .columns = context.Get<Columns>(c.columns) + packed_column / kLanes,
                  .ahead = weights + column_bytes * kLevelLanes,
                  .ahead_step = column + kLevelLanes < c.n ? ahead_step : 0};
      const Finisher finish = FinisherFor(c.y_is_levels, panel.vectors);
      Results results{
          .columns = panel.columns,
          .width = std::min(c.n - column, kLevelLanes),
          .stride = c.y_stride,
          .low = c.low,
          .high = c.high,
          .slopes = c.slopes ? context.Get<float>(c.slopes) + in_slopes + column : nullptr,
          .curve = c.curve,
          .has_float_sums = !c.x_is_levels};
      for (Index i = 0; i < rows.count; i += rows_at_once) {
        const Index count = std::min(rows_at_once, rows.count - i), row = rows.first + i;
        const Index at = in_y + row * c.y_stride + column;
        sum_rows(panel, rows.starts + i, count, sums);
        results.y = context.Get(c.y) + at * y_element;
        if (c.row_sums) results.row_sums = context.Get<float>(c.row_sums) + product * m + row;
        if (c.residual) results.residual = context.Get<float>(c.residual) + at;
        if (ranges) results.ranges = rows.ranges + i;
        finish(sums, count, results);
      }
    }
  };

  // Waiting for the weights is like having more rows, and finishing like having more depth.
  const Index steps = depth * x_element / (gathered_rows > 0 ? 4 * kQuad : kQuad);
  const float cost =
      (std::min(m, most_rows) + 3.0f) * (steps + 5) * CeilDiv(c.n, kLanes) / (2 * panels);
  const Index blocks = CeilDiv(m, most_rows);
  const auto multiply_all = [&](Index begin, Index end, MatrixUnit* unit) HWY_ATTR {
    while (begin < end) {
      const Index block = begin / panels, first = block * panels;
      const Index last = std::min(end, first + panels);
      multiply(block / blocks, block % blocks, begin - first, last - first, unit);
      begin = last;
    }
  };
  const Index count = BatchCount(c.batch, kBatchFields) * blocks * panels;
  if constexpr (kMayHaveMatrixUnit) {
    if (gathered_rows > 0) {
      return context.ParallelFor(count, cost, [&](Index begin, Index end) HWY_ATTR {
        MatrixUnit unit;
        multiply_all(begin, end, &unit);
      });
    }
  }
  context.ParallelFor(count, cost,
                      [&](Index begin, Index end) HWY_ATTR { multiply_all(begin, end, nullptr); });
}

TFN_SIMD_END
