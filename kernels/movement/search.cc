// Top-k and binary search. Top-k compares every real dtype through one kind of integer key.
#include <cmath>

#include "commands/movement.gen.h"
#include "movement/bytes.h"
#include "runtime/denormals.h"

namespace tfn {
namespace {

constexpr uint64_t kNanKey = ~uint64_t{0};

// Maps elements to keys that sort as they do. Zeros of either sign are equal, and NaN is largest.
class Keys {
 public:
  explicit Keys(DType dtype) : width_(ElementBytes(dtype)), unused_bits_(64 - 8 * width_) {
    const bool is_unsigned = dtype == DType::kUint8 || dtype == DType::kUint16 ||
                             dtype == DType::kUint32 || dtype == DType::kUint64;
    sign_ = is_unsigned ? 0 : uint64_t{1} << 63;
    infinity_ = dtype == DType::kFloat32    ? uint64_t{0x7f80} << 48
                : dtype == DType::kBfloat16 ? uint64_t{0x7f80} << 48
                : dtype == DType::kFloat64  ? uint64_t{0x7ff0} << 48
                : dtype == DType::kFloat16  ? uint64_t{0x7c00} << 48
                                            : 0;
  }

  Index width() const { return width_; }

  // An element's bits are the key's highest. It reads past the element, which is safe.
  TFN_INLINE uint64_t At(const uint8_t* elements, Index i) const {
    const uint64_t bits = LoadAs<uint64_t>(elements + i * width_) << unused_bits_;
    if (!infinity_) return bits ^ sign_;
    const uint64_t magnitude = bits & ~sign_, negative = static_cast<int64_t>(bits) >> 63;
    return magnitude > infinity_ ? kNanKey : sign_ + ((magnitude ^ negative) - negative);
  }

 private:
  Index width_;
  uint64_t unused_bits_, sign_, infinity_;
};

struct Candidate {
  uint64_t key;
  int32_t index;
};

// A stable radix sort, largest first, by the keys' highest `width` bytes. It swaps the buffers.
TFN_NOINLINE void Sort(Candidate*& items, Candidate*& spare, Index count, Index width) {
  for (int shift = 64 - 8 * width; shift < 64; shift += 8) {
    const Candidate* from = items;
    Candidate* to = spare;
    int32_t starts[256] = {};
    for (Index i = 0; i < count; ++i) ++starts[from[i].key >> shift & 255];
    if (starts[from[0].key >> shift & 255] == count) continue;
    for (int32_t digit = 255, start = 0; digit >= 0; --digit) {
      start += starts[digit];
      starts[digit] = start - starts[digit];
    }
    for (Index i = 0; i < count; ++i) to[starts[from[i].key >> shift & 255]++] = from[i];
    std::swap(items, spare);
  }
}

// The first of [i, length) that may beat `least`: most of a long row is passed over here.
TFN_INLINE Index SkipFloats(const uint8_t* row, Index i, Index length, float least) {
  using Floats = float __attribute__((vector_size(16)));
  using Halves = int64_t __attribute__((vector_size(16)));
  for (; i + 8 <= length; i += 8) {
    const auto beaten = Halves((LoadAs<Floats>(row + 4 * i) <= least) &
                               (LoadAs<Floats>(row + 4 * i + 16) <= least));
    if ((beaten[0] & beaten[1]) != -1) break;
  }
  return i;
}

// Returns whichever buffer holds the k best, in order.
const Candidate* BestOfRow(const TopKCommand& c, const Keys keys, const uint8_t* row,
                           Candidate* best) {
  const Index k = c.k, length = c.length, capacity = c.capacity;
  // With no room to spare the list is short, and insertion keeps it sorted.
  const bool inserts = capacity == k && k <= kTopKMostInserted;
  Candidate* spare = best + capacity;
  Index count = 0;
  bool has_least = false;
  for (Index i = 0; i < length;) {
    if (has_least && c.dtype == DType::kFloat32) {
      i = SkipFloats(row, i, length, LoadAs<float>(row + 4 * Index{best[k - 1].index}));
    }
    for (const Index end = std::min(i + 8, length); i < end; ++i) {
      const uint64_t key = keys.At(row, i);
      if (has_least && key <= best[k - 1].key) continue;
      Index place = count++;
      if (inserts) {
        for (; place > 0 && best[place - 1].key < key; --place) best[place] = best[place - 1];
      }
      best[place] = {key, static_cast<int32_t>(i)};
      if (count < capacity) continue;
      if (!inserts) Sort(best, spare, count, keys.width());
      count = k;
      has_least = true;
    }
  }
  if (count > k) Sort(best, spare, count, keys.width());
  return best;
}

TFN_NOINLINE void StoreIndex(uint8_t* y, Index i, Index width, int64_t index) {
  if (width == 4) return StoreAs<int32_t>(y + 4 * i, index);
  if (width == 8) return StoreAs<int64_t>(y + 8 * i, index);
  StoreAs<int16_t>(y + 2 * i, index);
}

constexpr Index kSearchesAtOnce = 4;

// The probes and comparisons of std::lower_bound and std::upper_bound, so NaN lands where it does
// in TensorFlow. Several searches advance together, to hide the wait for each probe.
template <typename T, bool kAfterEqual>
void Search(const void* row, Index length, const void* values, Index* found) {
  Index first[kSearchesAtOnce] = {}, left[kSearchesAtOnce] = {length, length, length, length};
  for (; length > 0; length >>= 1) {
    TFN_UNROLL
    for (Index i = 0; i < kSearchesAtOnce; ++i) {
      const Index half = left[i] >> 1;
      const T probe = static_cast<const T*>(row)[first[i] + half];
      const T value = static_cast<const T*>(values)[i];
      const Index is_after = (kAfterEqual ? !(value < probe) : probe < value) & (left[i] > 0);
      first[i] += (half + 1) & -is_after;
      left[i] = (left[i] - is_after) >> 1;
    }
  }
  std::copy_n(first, kSearchesAtOnce, found);
}

}  // namespace

TFN_KERNEL(TopK) {
  const Keys keys(c.dtype);
  const Index width = keys.width();
  const bool fits_stack = c.capacity <= kTopKStackCandidates;
  const auto run = [&](Index begin, Index end) TFN_NOINLINE {
    // SkipFloats must tell denormals apart, as the keys do.
    const FlushDenormals flush(false);
    Candidate stack[2 * kTopKStackCandidates];
    Candidate* scratch = fits_stack ? stack : context.Get<Candidate>(c.scratch);
    for (Index row = begin; row < end; ++row) {
      const uint8_t* x = context.Get(c.x) + row * c.length * width;
      const Candidate* best = BestOfRow(c, keys, x, scratch);
      for (Index i = row * c.k; i < (row + 1) * c.k; ++i, ++best) {
        CopyBytes(context.Get(c.values) + i * width, x + best->index * width, width);
        StoreIndex(context.Get(c.indices), i, c.index_width, best->index);
      }
    }
  };
  if (!fits_stack) return run(0, c.rows);
  context.ParallelFor(c.rows, 2.f * c.length + 100.f * c.k, run);
}

TFN_KERNEL(SearchSorted) {
  const auto search_as = [&]<typename T>(T) {
    return c.after_equal ? Search<T, true> : Search<T, false>;
  };
  const auto search = c.dtype == DType::kFloat32   ? search_as(float{})
                      : c.dtype == DType::kFloat64 ? search_as(double{})
                      : c.dtype == DType::kInt32   ? search_as(int32_t{})
                      : c.dtype == DType::kInt64   ? search_as(int64_t{})
                                                   : search_as(uint64_t{});
  const Index width = ElementBytes(c.dtype);
  context.ParallelFor(c.rows * c.count, 60, [&](Index begin, Index end) {
    while (begin < end) {
      const Index row = begin / c.count;
      const Index taken = std::min(kSearchesAtOnce, std::min(end, (row + 1) * c.count) - begin);
      Index found[kSearchesAtOnce];
      search(context.Get(c.sorted) + row * c.length * width, c.length,
             context.Get(c.values) + begin * width, found);
      for (Index i = 0; i < taken; ++i)
        StoreIndex(context.Get(c.y), begin++, c.index_width, found[i]);
    }
  });
}

TFN_KERNEL(InTopK) {
  const int64_t k = LoadIndex(context.Get(c.k), c.k_type, 0);
  for (Index row = 0; row < c.rows; ++row) {
    const float* scores = context.Get<float>(c.predictions) + row * c.length;
    const int32_t target = context.Get<int32_t>(c.targets)[row];
    Index better = 0;
    bool is_known = target >= 0 && target < c.length;
    for (Index i = 0; is_known && i < c.length; ++i) {
      is_known = std::isfinite(scores[i]);
      better += scores[i] > scores[target];
    }
    context.Get(c.y)[row] = is_known && better < k;
  }
}

}  // namespace tfn
