// Reductions on vectors. Sums go by runs and then by parts, so rounding errors stay near an ulp.
#include "runtime/simd.h"

#include <limits>

#include "commands/elementwise.gen.h"
#include "elementwise/math-inl.h"

TFN_SIMD_BEGIN
namespace {

// Vectors that are folded in one run.
constexpr Index kRun = 32;
// Bytes of each row that one task takes, when the rows are folded into each other.
constexpr Index kTileBytes = 2048;

template <typename T, Fold kFold>
struct Reducer {
  static constexpr hn::ScalableTag<T> d{};
  using V = hn::Vec<decltype(d)>;
  static constexpr Index lanes = hn::MaxLanes(d);

  static TFN_INLINE V Identity() {
    using Limits = std::numeric_limits<T>;
    constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
    constexpr T bottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    return hn::Set(d, kFold == Fold::kMax   ? bottom
                      : kFold == Fold::kMin ? top
                                            : T{kFold == Fold::kProduct});
  }

  static TFN_INLINE V Join(V a, V b) {
    if constexpr (kFold == Fold::kSum) return hn::Add(a, b);
    if constexpr (kFold == Fold::kProduct) return hn::Mul(a, b);
    if constexpr (hwy::IsFloat<T>()) {
      // Taken both ways round, -0 is below +0, so the width of a vector cannot choose between them.
      // NEON's minimum passes over a NaN, where x86's gives its second operand.
      if (kFold == Fold::kMin && HWY_ARCH_ARM)
        return hn::Or(hn::Min(a, b), hn::VecFromMask(d, hn::IsEitherNaN(a, b)));
      if (kFold == Fold::kMin) return hn::Or(hn::Min(a, b), hn::Min(b, a));
      return hn::OrAnd(hn::VecFromMask(d, hn::IsEitherNaN(a, b)), hn::Max(a, b), hn::Max(b, a));
    }
    return kFold == Fold::kMax ? hn::Max(a, b) : hn::Min(a, b);
  }

  // TensorFlow's sums start from +0, so none gives -0.
  static TFN_INLINE V Finish(V v) { return kFold == Fold::kSum ? Join(v, Identity()) : v; }

  static TFN_INLINE V Run(const T* x, Index count, Index stride) {
    V result = Identity();
    for (; count >= 4; count -= 4, x += 4 * stride) {
      const V first = Join(hn::LoadU(d, x), hn::LoadU(d, x + stride));
      const V second = Join(hn::LoadU(d, x + 2 * stride), hn::LoadU(d, x + 3 * stride));
      result = Join(result, Join(first, second));
    }
    for (; count > 0; --count, x += stride) result = Join(result, hn::LoadU(d, x));
    return result;
  }

  template <int kWidth>
  static TFN_INLINE V JoinLanes(V v) {
    if constexpr (kWidth == 1) {
      return Join(v, hn::Reverse2(d, v));
    } else if constexpr (kWidth == 2) {
      return JoinLanes<1>(Join(v, hn::Reverse4(d, v)));
    } else {
      return JoinLanes<kWidth / 2>(Join(v, hn::SlideDownLanes(d, v, kWidth)));
    }
  }

  // Rows of two to four, such as a pixel's colours, are folded a vector of rows at a time. The
  // order is JoinLanes's, so that a row's bits do not depend on which of the two folds it.
  static TFN_INLINE V ShortRows(const T* x, Index length) {
    V a, b, c = Identity(), e = Identity();
    if (length == 2) hn::LoadInterleaved2(d, x, a, b);
    if (length == 3) hn::LoadInterleaved3(d, x, a, b, c);
    if (length == 4) hn::LoadInterleaved4(d, x, a, b, c, e);
    return Join(Join(a, e), Join(b, c));
  }

  static void Rows(const T* x, T* y, Index rows, Index length) {
    if constexpr (hwy::IsSame<T, float>() && kFold != Fold::kProduct) {
      for (; length >= 2 && length <= 4 && rows >= lanes; rows -= lanes) {
        hn::StoreU(Finish(ShortRows(x, length)), d, y);
        x += lanes * length, y += lanes;
      }
    }
    const Index vectors = (length - 1) / lanes;
    const V in_row = hn::VecFromMask(d, hn::FirstN(d, length - vectors * lanes));
    const V padding = hn::AndNot(in_row, Identity());
    for (Index row = 0; row < rows; ++row, x += length) {
      V result = hn::OrAnd(padding, in_row, hn::LoadU(d, x + vectors * lanes));
      for (Index i = 0; i < vectors; i += kRun) {
        result = Join(Run(x + i * lanes, std::min(kRun, vectors - i), lanes), result);
      }
      y[row] = hn::GetLane(Finish(JoinLanes<lanes / 2>(result)));
    }
  }

  static void Columns(const T* x, T* y, Index length, Index stride, Index width) {
    V results[kTileBytes / sizeof(V)];
    // Few rows at a time, since far-apart rows may all want the same cache sets.
    constexpr Index run = kRun / 4;
    for (Index row = 0; row < length; row += run) {
      const Index count = std::min(run, length - row);
      for (Index i = 0; i * lanes < width; ++i) {
        const V result = Run(x + row * stride + i * lanes, count, stride);
        results[i] = row == 0 ? result : Join(results[i], result);
      }
    }
    Index i = 0;
    for (; i + lanes <= width; i += lanes) hn::StoreU(results[i / lanes], d, y + i);
    for (; i < width; ++i) y[i] = reinterpret_cast<const T*>(results)[i];
  }

  // Folds [count, length, inner] along its middle axis, in the first `width` columns.
  static void Apply(const void* x, void* y, Index count, Index length, Index inner, Index width) {
    const T* from = static_cast<const T*>(x);
    T* to = static_cast<T*>(y);
    if (inner == 1) return Rows(from, to, count, length);
    for (Index i = 0; i < count; ++i) {
      Columns(from + i * length * inner, to + i * inner, length, inner, width);
    }
  }
};

using Apply = void (*)(const void*, void*, Index, Index, Index, Index);

template <typename T>
Apply AnyFold(Fold fold) {
  if constexpr (sizeof(T) > 1) {
    if (fold == Fold::kSum) return Reducer<T, Fold::kSum>::Apply;
    if (fold == Fold::kProduct) return Reducer<T, Fold::kProduct>::Apply;
  }
  return fold == Fold::kMax ? Reducer<T, Fold::kMax>::Apply : Reducer<T, Fold::kMin>::Apply;
}

Apply Choose(DType dtype, Fold fold) {
  switch (dtype) {
    case DType::kFloat32:
      return AnyFold<float>(fold);
    case DType::kInt32:
      return AnyFold<int32_t>(fold);
    case DType::kFloat64:
      return Reducer<double, Fold::kSum>::Apply;
    case DType::kInt64:
      return Reducer<int64_t, Fold::kSum>::Apply;
    default:
      return AnyFold<uint8_t>(fold);
  }
}

}  // namespace

TFN_KERNEL(Reduce) {
  const Apply apply = Choose(c.dtype, c.fold);
  const Index bytes = ElementBytes(c.dtype), inner = c.inner;
  const Index tile = std::min(inner, kTileBytes / bytes), tiles = CeilDiv(inner, tile);
  const Index parts = (c.length - 1) / c.part + 1;
  context.ParallelFor(
      c.outer * parts * tiles, 2 + 0.1f * bytes * c.part * tile, [&](Index begin, Index end) {
        // Tasks that are whole slices of the input go in one call.
        const Index together = parts * tiles == 1 ? end - begin : 1;
        for (Index task = begin; task < end; task += together) {
          const Index column = task % tiles * tile, result = task / tiles;
          const Index first = result % parts * c.part;
          apply(context.Get(c.x) + ((result / parts * c.length + first) * inner + column) * bytes,
                context.Get(c.y) + (result * inner + column) * bytes, together,
                std::min<Index>(c.part, c.length - first), inner, std::min(tile, inner - column));
        }
      });
}

TFN_SIMD_END
