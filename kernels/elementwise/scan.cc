// Walks along an axis in order: scans, the rarer reductions, and the places of extremes.
#include <cmath>
#include <limits>
#include <type_traits>

#include "elementwise/step.h"
#include "hwy/highway.h"

namespace tfn {
namespace {

constexpr Index kMostLines = 256;

// Neighbouring lines along the axis. They are walked `run` elements at a time, so that each line's
// state stays in a register, and what one line brings into the cache is there for the next.
struct Tile {
  Index first, lines, line_stride, run;
  // The place of the first line's result, if each has only one.
  Index result;
};

using TileFunction = void (*)(const AlongAxis& c, Context& context, const Tile& tile);

void ForEachTile(const AlongAxis& c, Context& context, TileFunction function) {
  // Lines along the last axis are rows, which lie one after another.
  const bool are_rows = c.inner == 1;
  const Index slices = are_rows ? 1 : c.outer, lines = are_rows ? c.outer : c.inner;
  const Index stride = are_rows ? c.length : 1, run = are_rows ? c.length : 8;
  const Index most =
      std::min(lines, are_rows ? std::clamp<Index>(1024 / c.length, 1, kMostLines) : kMostLines);
  const Index tiles = CeilDiv(lines, most);
  context.ParallelFor(slices * tiles, 2.0f * c.length * most, [&](Index begin, Index end) {
    for (Index task = begin; task < end; ++task) {
      const Index slice = task / tiles, line = task % tiles * most;
      function(c, context,
               {slice * c.length * lines + line * stride, std::min(most, lines - line), stride, run,
                slice * lines + line});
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

// These are TensorFlow's comparisons, by which a NaN in `b` stands for a second `a`.
TFN_NOINLINE double LogSumExp(double a, double b) {
  const double high = a < b ? b : a, low = b < a ? b : a;
  return high == -INFINITY ? high : high + std::log1p(std::exp(low - high));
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
void ScanTile(const AlongAxis& along, Context& context, const Tile& tile) {
  using enum ScanCommand::Gives;
  const auto& c = static_cast<const ScanCommand&>(along);
  const auto [first, lines, line_stride, run, result] = tile;
  const Fold fold = c.fold;
  const auto gives = c.gives;
  const Index length = c.length, step = c.reverse ? -c.inner : c.inner;
  const T* x = context.Get<T>(c.x);
  T* y = context.Get<T>(c.y);
  T own[kMostLines];
  T* totals = gives == kTotal ? y + result : own;
  std::fill_n(totals, lines, Identity<T>(fold));
  for (Index done = 0; done < length; done += run) {
    const Index start = first + (c.reverse ? length - 1 - done : done) * c.inner;
    const Index distance = std::min(run, length - done) * step;
    for (Index line = 0; line < lines; ++line) {
      T total = totals[line];
      for (Index at = start + line * line_stride, end = at + distance; at != end; at += step) {
        const T next = Join(fold, total, x[at]);
        if (gives != kTotal) y[at] = gives == kExclusive ? total : next;
        total = next;
      }
      totals[line] = total;
    }
  }
}

constexpr Index kBlock = 16;

// In the baseline's vectors, because this file is compiled only once.
TFN_INLINE bool AnyBeats(const float* x, float best, bool wants_max) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<float> d;
  const auto sign = hn::Set(d, wants_max ? 0.0f : -0.0f), bar = hn::Xor(hn::Set(d, best), sign);
  auto beats = hn::MaskFalse(d);
  TFN_UNROLL for (Index i = 0; i < kBlock; i += 4) {
    beats = hn::Or(beats, hn::Gt(hn::Xor(hn::LoadU(d, x + i), sign), bar));
  }
  return !hn::AllFalse(d, beats);
}

// Takes a run of four lines, one in each lane. With no branch there is none to mispredict.
TFN_INLINE void ArgFourLines(const float* x, Index line_stride, Index step, Index begin, Index end,
                             bool wants_max, float* bests, int32_t* places) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<float> d;
  const hn::Full128<int32_t> di;
  const auto sign = hn::Set(d, wants_max ? 0.0f : -0.0f);
  auto best = hn::Xor(hn::LoadU(d, bests), sign);
  auto place = hn::LoadU(di, places), index = hn::Set(di, begin);
  for (Index i = begin; i < end; ++i, x += step, index = hn::Add(index, hn::Set(di, 1))) {
    const auto value = hn::Xor(
        sign, line_stride == 1 ? hn::LoadU(d, x)
                               : hn::Dup128VecFromValues(d, x[0], x[line_stride],
                                                         x[2 * line_stride], x[3 * line_stride]));
    const auto wins = hn::Gt(value, best);
    place = hn::IfThenElse(hn::RebindMask(di, wins), index, place);
    best = hn::IfThenElse(wins, value, best);
  }
  hn::StoreU(hn::Xor(best, sign), d, bests);
  hn::StoreU(place, di, places);
}

template <typename T>
void ArgTile(const AlongAxis& along, Context& context, const Tile& tile) {
  using Limits = std::numeric_limits<T>;
  const auto& c = static_cast<const ArgReduceCommand&>(along);
  const auto [first, lines, line_stride, run, result] = tile;
  const bool wants_max = c.fold == Fold::kMax;
  const Index length = c.length, inner = c.inner, wide = c.wide;
  const T* x = context.Get<T>(c.x) + first;
  int32_t* y = context.Get<int32_t>(c.y) + (result << wide);
  T bests[kMostLines];
  // TensorFlow starts from the lowest finite number, so -infinity never wins.
  std::fill_n(bests, lines, wants_max ? Limits::lowest() : Limits::max());
  int32_t places[kMostLines];
  std::fill_n(places, lines, 0);
  for (Index done = 0; done < length; done += run) {
    const Index end = done + std::min(run, length - done);
    Index line = 0;
    if constexpr (std::is_same_v<T, float>) {
      for (; line + 4 <= lines; line += 4) {
        ArgFourLines(x + line * line_stride + done * inner, line_stride, inner, done, end,
                     wants_max, bests + line, places + line);
      }
    }
    for (; line < lines; ++line) {
      T best = bests[line];
      int32_t place = places[line];
      for (Index i = done, at = line * line_stride + done * inner; i < end;) {
        // A new extreme soon becomes rare, so whole blocks are ruled out at once.
        const Index stop = std::min(i + kBlock, end);
        if constexpr (std::is_same_v<T, float>) {
          if (inner == 1 && stop - i == kBlock && !AnyBeats(x + at, best, wants_max)) {
            i += kBlock, at += kBlock;
            continue;
          }
        }
        for (; i < stop; ++i, at += inner) {
          if (wants_max ? x[at] > best : x[at] < best) best = x[at], place = i;
        }
      }
      bests[line] = best, places[line] = place;
    }
  }
  for (Index line = 0; line < lines; ++line) {
    y[(line << wide) + wide] = 0;
    y[line << wide] = places[line];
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
