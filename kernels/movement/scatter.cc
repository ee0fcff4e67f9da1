// Scatters and segment reductions. Slices are combined in order, as TensorFlow combines them.
#include "commands/movement.gen.h"
#include "movement/bytes.h"

namespace tfn {
namespace {

using Floats = float __attribute__((vector_size(16)));

// y = a op b over `bytes`, where y is a or b.
using Combine = void (*)(uint8_t* y, const uint8_t* a, const uint8_t* b, Index bytes);

template <typename T>
struct Complex {
  T real, imaginary;
  Complex operator*(Complex other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }
};

template <Combiner kCombiner, typename T>
TFN_INLINE T Combined(T a, T b) {
  if constexpr (kCombiner == Combiner::kAdd) return a + b;
  if constexpr (kCombiner == Combiner::kSubtract) return a - b;
  if constexpr (kCombiner == Combiner::kMultiply) return a * b;
  if constexpr (kCombiner == Combiner::kMin) return b < a ? b : a;
  if constexpr (kCombiner == Combiner::kMax) return a < b ? b : a;
}

template <Combiner kCombiner, typename T>
void CombineAs(uint8_t* y, const uint8_t* a, const uint8_t* b, Index bytes) {
  Index i = 0;
  if constexpr (std::is_same_v<T, float>) {
    for (; i + 16 <= bytes; i += 16) {
      StoreAs(y + i, Combined<kCombiner>(LoadAs<Floats>(a + i), LoadAs<Floats>(b + i)));
    }
  }
  for (; i < bytes; i += sizeof(T)) {
    StoreAs(y + i, Combined<kCombiner>(LoadAs<T>(a + i), LoadAs<T>(b + i)));
  }
}

void Assign(uint8_t* y, const uint8_t*, const uint8_t* b, Index bytes) { CopyBytes(y, b, bytes); }

// Signed and unsigned integers share their wrapping arithmetic.
template <typename T, typename Arithmetic = T>
Combine CombineOf(Combiner combiner) {
  if (combiner == Combiner::kAdd) return CombineAs<Combiner::kAdd, Arithmetic>;
  if (combiner == Combiner::kSubtract) return CombineAs<Combiner::kSubtract, Arithmetic>;
  if (combiner == Combiner::kMultiply) return CombineAs<Combiner::kMultiply, Arithmetic>;
  return combiner == Combiner::kMin ? CombineAs<Combiner::kMin, T> : CombineAs<Combiner::kMax, T>;
}

template <typename T>
Combine ComplexCombineOf(Combiner combiner) {
  return combiner == Combiner::kMultiply ? CombineAs<Combiner::kMultiply, Complex<T>>
                                         : CombineOf<T>(combiner);
}

Combine CombineOf(DType dtype, Combiner combiner) {
  if (combiner == Combiner::kAssign) return Assign;
  // clang-format off
  switch (dtype) {
    case DType::kFloat32: return CombineOf<float>(combiner);
    case DType::kFloat64: return CombineOf<double>(combiner);
    case DType::kComplex64: return ComplexCombineOf<float>(combiner);
    case DType::kComplex128: return ComplexCombineOf<double>(combiner);
    case DType::kInt8: return CombineOf<int8_t, uint8_t>(combiner);
    case DType::kInt16: return CombineOf<int16_t, uint16_t>(combiner);
    case DType::kInt32: return CombineOf<int32_t, uint32_t>(combiner);
    case DType::kInt64: return CombineOf<int64_t, uint64_t>(combiner);
    case DType::kUint16: return CombineOf<uint16_t>(combiner);
    case DType::kUint32: return CombineOf<uint32_t>(combiner);
    case DType::kUint64: return CombineOf<uint64_t>(combiner);
    default: return CombineOf<uint8_t>(combiner);
  }
  // clang-format on
}

// Calls `combine(to, from)` for each slice.
template <typename Body>
TFN_NOINLINE void ForEachSlice(const ScatterCommand& c, Context& context, Body combine) {
  const Index width = ElementBytes(c.dtype), count = c.count, x_stride = c.x_stride * width;
  const Index y_stride = c.y_stride * width, y_step = c.y_step * width;
  const Index batches = c.batches, y_batch_stride = c.y_batch_stride * width;
  const uint32_t limit = c.limit;
  const uint8_t* x = context.Get(c.x);
  const uint32_t* places = context.Get<uint32_t>(c.places);
  uint8_t* batch_y = context.Get(c.y);
  for (Index batch = 0; batch < batches; ++batch, batch_y += y_batch_stride) {
    uint8_t* y = batch_y;
    for (const uint32_t* end = places + count; places < end; ++places, x += x_stride, y += y_step) {
      if (*places < limit) combine(y + *places * y_stride, x);
    }
  }
}

template <typename T>
constexpr auto kAddTo =
    [](uint8_t* to, const uint8_t* from) { StoreAs(to, LoadAs<T>(to) + LoadAs<T>(from)); };

}  // namespace

TFN_KERNEL(Scatter) {
  const Index bytes = Index{c.slice} * ElementBytes(c.dtype);
  // Single words, the usual slices of counts and one-hot codes, are too small to pay for a call.
  if (bytes == 4 && !c.sources) {
    if (c.combiner == Combiner::kAssign) {
      return ForEachSlice(c, context, [](uint8_t* to, const uint8_t* from) {
        StoreAs(to, LoadAs<uint32_t>(from));
      });
    }
    if (c.combiner == Combiner::kAdd) {
      if (c.dtype == DType::kFloat32) return ForEachSlice(c, context, kAddTo<float>);
      if (c.dtype == DType::kInt32) return ForEachSlice(c, context, kAddTo<uint32_t>);
    }
  }
  const Combine combine = CombineOf(c.dtype, c.combiner);
  const bool prefers_x = c.prefers_x;
  const uint8_t* x = context.Get(c.x);
  const int32_t* sources = context.Get<int32_t>(c.sources);
  // Rows of embeddings, and their gradients.
  const bool adds_blocks = combine == CombineAs<Combiner::kAdd, float> && bytes % 64 == 0;
  ForEachSlice(c, context, [=](uint8_t* to, const uint8_t* from) mutable {
    if (sources) from = x + *sources++ * bytes;
    if (adds_blocks) {
      for (const uint8_t* end = to + bytes; to < end; to += 64, from += 64) {
        TFN_UNROLL
        for (int part = 0; part < 64; part += 16) kAddTo<Floats>(to + part, from + part);
      }
      return;
    }
    combine(to, prefers_x ? from : to, prefers_x ? to : from, bytes);
  });
}

}  // namespace tfn
