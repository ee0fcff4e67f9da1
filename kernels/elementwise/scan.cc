// Walks along an axis in order: scans, the rarer reductions, and the places of extremes.
#include <cmath>
#include <limits>
#include <type_traits>

#include "elementwise/step.h"

namespace tfn {
namespace {

// A tile of columns is walked a few rows at a time: each column's state stays in a register,
// and the rows stay in the cache for the next column.
constexpr Index kTile = 256;
constexpr Index RowsAtOnce(Index inner) { return inner == 1 ? 1 << 20 : 8; }

using TileFunction = void (*)(const AlongAxis& c, Context& context, Index slice, Index column,
                              Index width);

void ForEachTile(const AlongAxis& c, Context& context, TileFunction function) {
  const Index tiles = CeilDiv(c.inner, kTile);
  const float cost = 10 + 2.0f * c.length * std::min<Index>(c.inner, kTile);
  ParallelFor(c.outer * tiles, cost, [&](Index begin, Index end) {
    Index slice = begin / tiles, column = begin % tiles * kTile;
    for (Index task = begin; task < end; ++task) {
      function(c, context, slice, column, std::min(kTile, c.inner - column));
      if ((column += kTile) >= c.inner) column = 0, ++slice;
    }
  });
}

template <typename T>
TFN_INLINE T Identity(Fold fold) {
  if (fold == Fold::kSum) return T{};
  if constexpr (std::is_same_v<T, Complex>) {
    return {1, 0};
  } else {
    using Limits = std::numeric_limits<T>;
    if (fold == Fold::kProduct) return 1;
    if (fold == Fold::kMin) return Limits::has_infinity ? Limits::infinity() : Limits::max();
    return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  }
}

TFN_NOINLINE double LogSumExp(double a, double b) {
  const double high = a < b ? b : a, low = a < b ? a : b;
  return low == -INFINITY ? high : high + std::log1p(std::exp(low - high));
}

template <typename T>
TFN_INLINE T Join(Fold fold, T a, T b) {
  if (fold == Fold::kSum) return a + b;
  if constexpr (!std::is_same_v<T, Complex>) {
    if constexpr (std::is_same_v<T, double>) {
      if (fold == Fold::kLogSumExp) return LogSumExp(a, b);
    }
    if (fold != Fold::kProduct) return (fold == Fold::kMax ? a < b : b < a) || b != b ? b : a;
  }
  return a * b;
}

template <typename T>
void ScanTile(const AlongAxis& along, Context& context, Index slice, Index column, Index width) {
  using enum ScanCommand::Gives;
  const auto& c = static_cast<const ScanCommand&>(along);
  const Fold fold = c.fold;
  const auto gives = c.gives;
  const Index length = c.length, step = c.reverse ? -c.inner : c.inner, run = RowsAtOnce(c.inner);
  const Index first = (slice * length + (c.reverse ? length - 1 : 0)) * c.inner + column;
  const T* x = context.Get<T>(c.x);
  T* y = context.Get<T>(c.y);
  T tile[kTile];
  T* totals = gives == kTotal ? y + slice * c.inner + column : tile;
  for (Index row = 0; row < length; row += run) {
    for (Index j = 0; j < width; ++j) {
      T total = row == 0 ? Identity<T>(fold) : totals[j];
      Index at = first + row * step + j;
      for (Index left = std::min(run, length - row); left > 0; --left, at += step) {
        const T next = Join(fold, total, x[at]);
        if (gives != kTotal) y[at] = gives == kExclusive ? total : next;
        total = next;
      }
      totals[j] = total;
    }
  }
}

// TensorFlow starts from the lowest finite number, so -infinity never wins.
template <typename T>
void ArgTile(const AlongAxis& along, Context& context, Index slice, Index column, Index width) {
  const auto& c = static_cast<const ArgReduceCommand&>(along);
  const bool wants_max = c.fold == Fold::kMax;
  const Index length = c.length, inner = c.inner, run = RowsAtOnce(inner);
  const T* x = context.Get<T>(c.x) + slice * length * inner + column;
  int32_t* y = context.Get<int32_t>(c.y) + ((slice * inner + column) << c.wide);
  T bests[kTile];
  for (Index row = 0; row < length; row += run) {
    for (Index j = 0; j < width; ++j) {
      int32_t* result = y + (j << c.wide);
      if (row == 0) {
        bests[j] = wants_max ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
        result[0] = result[c.wide] = 0;
      }
      T best = bests[j];
      int32_t place = *result;
      for (Index i = row, end = row + std::min(run, length - row); i < end; ++i) {
        const T value = x[i * inner + j];
        if (wants_max ? value > best : value < best) best = value, place = i;
      }
      bests[j] = best, *result = place;
    }
  }
}

}  // namespace

TFN_KERNEL(Scan) {
  using enum DType;
  ForEachTile(c, context,
              c.dtype == kFloat32   ? ScanTile<float>
              : c.dtype == kFloat64 ? ScanTile<double>
              : c.dtype == kInt32   ? ScanTile<int32_t>
              : c.dtype == kInt64   ? ScanTile<int64_t>
              : c.dtype == kUint64  ? ScanTile<uint64_t>
                                    : ScanTile<Complex>);
}

TFN_KERNEL(ArgReduce) {
  using enum DType;
  ForEachTile(c, context,
              c.dtype == kFloat32   ? ArgTile<float>
              : c.dtype == kFloat64 ? ArgTile<double>
              : c.dtype == kInt32   ? ArgTile<int32_t>
              : c.dtype == kInt64   ? ArgTile<int64_t>
                                    : ArgTile<uint64_t>);
}

}  // namespace tfn
