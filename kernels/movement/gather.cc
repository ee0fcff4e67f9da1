#include "commands/movement.gen.h"
#include "movement/bytes.h"

namespace tfn {

TFN_KERNEL(CheckIndices) {
  using Words = uint32_t __attribute__((vector_size(16)));
  const uint32_t* indices = context.Get<uint32_t>(c.indices);
  const uint32_t limit = c.limit;
  const Index count = c.count;
  Words largest = {};
  Index i = 0;
  for (; i + 8 <= count; i += 8) {
    const Words a = LoadAs<Words>(indices + i), b = LoadAs<Words>(indices + i + 4);
    const Words larger = a > b ? a : b;
    largest = largest > larger ? largest : larger;
  }
  if (std::max(std::max(largest[0], largest[1]), std::max(largest[2], largest[3])) >= limit) i = 0;
  for (; i < count; ++i) {
    if (indices[i] >= limit) return context.Fail(static_cast<int32_t>(indices[i]), i);
  }
}

namespace {

// Locates tuples from `i` on, and stops at the first that is out of range.
template <typename T>
Index LocateValid(const T* indices, const int32_t* limits, Index depth, int32_t* places, Index i,
                  Index count) {
  for (indices += i * depth; i < count; ++i) {
    int32_t place = 0;
    for (Index axis = 0; axis < depth; ++axis, ++indices) {
      if (*indices >= static_cast<T>(limits[axis])) return i;
      place = place * limits[axis] + static_cast<int32_t>(*indices);
    }
    places[i] = place;
  }
  return i;
}

}  // namespace

TFN_KERNEL(Locate) {
  int32_t* places = context.Get<int32_t>(c.places);
  const Index depth = c.limits.size(), count = c.count;
  const int32_t* limits = c.limits.data();
  for (Index i = 0;; ++i) {
    if (c.dtype == DType::kInt32) {
      i = LocateValid(context.Get<uint32_t>(c.indices), limits, depth, places, i, count);
    } else if (c.dtype == DType::kInt64) {
      i = LocateValid(context.Get<uint64_t>(c.indices), limits, depth, places, i, count);
    }
    if (i == count) break;
    places[i] = 0;
    for (Index axis = 0; axis < depth && places[i] >= 0; ++axis) {
      const int64_t index = LoadIndex(context.Get(c.indices), c.dtype, i * depth + axis);
      const bool is_valid = index >= 0 && index < limits[axis];
      const bool skips = index < 0 ? c.skips_negative : c.skips_large;
      if (!is_valid && !skips) return context.Fail(index, i * depth + axis);
      places[i] = is_valid ? places[i] * limits[axis] + static_cast<int32_t>(index) : -1;
    }
  }
  for (Index i = 1; c.sorted && i < count; ++i) {
    if (places[i] < places[i - 1]) return context.Fail(places[i], i);
  }
}

namespace {

TFN_NOINLINE void GatherSlices(uint8_t* y, const uint8_t* x, const uint32_t* places, Index count,
                               uint32_t limit, Index bytes) {
  if (bytes <= 16 && (bytes & (bytes - 1)) == 0) {
    return WithItemType(bytes, [=]<typename T>(T) {
      for (Index i = 0; i < count; ++i) {
        StoreAs(y + i * sizeof(T), places[i] >= limit ? T{} : LoadAs<T>(x + places[i] * sizeof(T)));
      }
    });
  }
  for (Index i = 0; i < count; ++i, y += bytes) {
    if (places[i] >= limit) {
      std::memset(y, 0, bytes);
    } else {
      CopyBytes(y, x + places[i] * bytes, bytes);
    }
  }
}

}  // namespace

TFN_KERNEL(Gather) {
  const Index bytes = Index{c.slice} * c.width, count = c.count;
  context.ParallelFor(c.batches * c.outer * count, 3 + bytes / 8, [&](Index begin, Index end) {
    for (Index row = begin / count, i = begin % count; begin < end; ++row, i = 0) {
      const Index taken = std::min(count - i, end - begin);
      GatherSlices(context.Get(c.y) + begin * bytes, context.Get(c.x) + row * c.limit * bytes,
                   context.Get<uint32_t>(c.places) + row / c.outer * count + i, taken, c.limit,
                   bytes);
      begin += taken;
    }
  });
}

TFN_KERNEL(ReverseSequence) {
  const Index bytes = Index{c.slice} * c.width;
  const int32_t* lengths = context.Get<int32_t>(c.lengths);
  context.ParallelFor(c.slices, 30 + bytes / 8, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index length = lengths[i / c.batch_stride % c.batches];
      const Index step = i / c.step_stride % c.steps;
      const Index source = step < length ? i + (length - 1 - 2 * step) * c.step_stride : i;
      CopyBytes(context.Get(c.y) + i * bytes, context.Get(c.x) + source * bytes, bytes);
    }
  });
}

}  // namespace tfn
