#include "commands/movement.gen.h"
#include "movement/bytes.h"

namespace tfn {

TFN_KERNEL(Locate) {
  const void* indices = context.Get(c.indices);
  int32_t* places = context.Get<int32_t>(c.places);
  const Index depth = c.limits.size(), count = c.count;
  const int32_t* limits = c.limits.data();
  const DType dtype = c.dtype;
  Index i = 0;
  // The usual case runs until it meets an index that needs a second look.
  if (depth == 1 && dtype == DType::kInt32 && !c.sorted) {
    const auto* words = static_cast<const uint32_t*>(indices);
    for (const uint32_t limit = limits[0]; i < count && words[i] < limit; ++i) places[i] = words[i];
  }
  for (; i < count; ++i) {
    int32_t place = 0;
    for (Index axis = 0; axis < depth; ++axis) {
      const int64_t index = LoadIndex(indices, dtype, i * depth + axis);
      if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(limits[axis])) {
        const bool skips = index < 0 ? c.skips_negative : c.skips_large;
        if (!skips) return context.Fail(index, i * depth + axis);
        place = -1;
        break;
      }
      place = place * limits[axis] + static_cast<int32_t>(index);
    }
    if (c.sorted && i > 0 && place < places[i - 1]) return context.Fail(place, i);
    places[i] = place;
  }
}

namespace {

TFN_NOINLINE void GatherSlices(uint8_t* y, const uint8_t* x, const int32_t* places, Index count,
                               Index bytes) {
  if (bytes <= 16 && (bytes & (bytes - 1)) == 0) {
    return WithItemType(bytes, [=]<typename T>(T) {
      for (Index i = 0; i < count; ++i) {
        StoreAs(y + i * sizeof(T), places[i] < 0 ? T{} : LoadAs<T>(x + places[i] * sizeof(T)));
      }
    });
  }
  for (Index i = 0; i < count; ++i, y += bytes) {
    if (places[i] < 0) {
      std::memset(y, 0, bytes);
    } else {
      CopyBytes(y, x + places[i] * bytes, bytes);
    }
  }
}

}  // namespace

TFN_KERNEL(Gather) {
  const Index bytes = Index{c.slice} * c.width, count = c.count;
  ParallelFor(c.batches * c.outer * count, 3 + bytes / 8, [&](Index begin, Index end) {
    for (Index row = begin / count, i = begin % count; begin < end; ++row, i = 0) {
      const Index taken = std::min(count - i, end - begin);
      GatherSlices(context.Get(c.y) + begin * bytes, context.Get(c.x) + row * c.limit * bytes,
                   context.Get<int32_t>(c.places) + row / c.outer * count + i, taken, bytes);
      begin += taken;
    }
  });
}

TFN_KERNEL(ReverseSequence) {
  const Index bytes = Index{c.slice} * c.width;
  const int32_t* lengths = context.Get<int32_t>(c.lengths);
  ParallelFor(c.slices, 30 + bytes / 8, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index length = lengths[i / c.batch_stride % c.batches];
      const Index step = i / c.step_stride % c.steps;
      const Index source = step < length ? i + (length - 1 - 2 * step) * c.step_stride : i;
      CopyBytes(context.Get(c.y) + i * bytes, context.Get(c.x) + source * bytes, bytes);
    }
  });
}

}  // namespace tfn
