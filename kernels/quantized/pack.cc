// Lays out narrow weights for the tiles, and works out what finishes each column.
#include "runtime/simd.h"

#include <cstring>

#include "dense/window.h"
#include "quantized/sums-inl.h"

TFN_SIMD_BEGIN
namespace {

// One row of a panel's quads, from `depth` rows of the matrix. What lies outside the matrix is 0.
TFN_INLINE void PackQuads(const PackLevelsCommand& c, const uint8_t* from, Index depth, Index width,
                          Index vectors, uint8_t* to) {
  VI quads[kQuad];
  if (c.stride_n == 1) {
    VB rows[kQuad];
    TFN_UNROLL for (Index i = 0; i < kQuad; ++i) {
      rows[i] = hn::LoadU(d8, from + std::min(i, depth - 1) * c.stride_k);
    }
    Interleave(rows, quads);
  } else {
    uint8_t* bytes = reinterpret_cast<uint8_t*>(quads);
    for (Index j = 0; j < width; ++j, from += c.stride_n, bytes += kQuad) {
      if (c.stride_k == 1) {
        std::memcpy(bytes, from, kQuad);
      } else {
        for (Index i = 0; i < depth; ++i) bytes[i] = from[i * c.stride_k];
      }
    }
  }
  const VI flip = hn::Set(d32, c.dtype == DType::kUint8 ? kTopBits : 0);
  const VI inside = hn::Set(d32, static_cast<int32_t>(UINT32_MAX >> (8 * (kQuad - depth))));
  for (Index j = 0; j < vectors; ++j) {
    const VI levels = hn::And(hn::Xor(quads[j], flip), inside);
    hn::StoreU(hn::IfThenElseZero(hn::FirstN(d32, width - j * kLanes), levels), d32,
               reinterpret_cast<int32_t*>(to) + j * kLanes);
  }
}

// One row of a panel, for products in float32.
template <typename T>
TFN_INLINE void PackRow(const uint8_t* from, Index stride, Index width, Index vectors,
                        uint8_t* to) {
  const T* elements = reinterpret_cast<const T*>(from);
  T* row = reinterpret_cast<T*>(to);
  if (stride == 1 && width == kLevelLanes) {
    std::memcpy(row, elements, kLevelLanes * sizeof(T));
    return;
  }
  for (Index j = 0; j < vectors * kLanes; ++j) row[j] = j < width ? elements[j * stride] : 0;
}

}  // namespace

TFN_KERNEL(PackLevels) {
  const Index step = c.in_quads ? kQuad : 1, element = ElementBytes(c.dtype);
  const Index depth = c.runs * RoundUp(c.length, step), panels = CeilDiv(c.n, kLevelLanes);
  const float cost = static_cast<float>(depth / step) * kLevelLanes;
  context.ParallelFor(BatchCount(c.batch, 2) * panels, cost, [&](Index begin, Index end) HWY_ATTR {
    for (Index i = begin; i < end; ++i) {
      const Index matrix = i / panels, column = i % panels * kLevelLanes;
      const Index vectors = PanelVectors(c.n, column), width = std::min(c.n - column, kLevelLanes);
      const Index first = BatchOffset(c.batch, 2, 1, matrix) + column * c.stride_n;
      uint8_t* to =
          context.Get(c.packed) + (matrix * RoundUp(c.n, kLanes) + column) * depth * element;
      for (Index run = 0; run < c.runs; ++run) {
        for (Index k = 0; k < c.length; k += step, to += vectors * kLanes * step * element) {
          const uint8_t* from =
              context.Get(c.levels) + (first + run * c.stride_run + k * c.stride_k) * element;
          if (c.in_quads) {
            PackQuads(c, from, std::min(c.length - k, step), width, vectors, to);
          } else {
            (element == 1 ? PackRow<uint8_t> : PackRow<uint16_t>)(from, c.stride_n, width, vectors,
                                                                  to);
          }
        }
      }
    }
  });
}

TFN_KERNEL(PrepareColumns) {
  const Index quads = c.in_quads ? c.runs * CeilDiv(c.length, kQuad) : 0,
              vectors = CeilDiv(c.n, kLanes);
  const int32_t lost = (BestDot() == Dot::kSigned ? 128 : 0) - c.x_zero;
  context.ParallelFor(c.count * vectors, 4.0f * quads + 50, [&](Index begin, Index end) HWY_ATTR {
    for (Index i = begin; i < end; ++i) {
      const Index matrix = i / vectors, column = i % vectors * kLanes;
      const Index panel = column - column % kLevelLanes, step = PanelVectors(c.n, panel) * kLanes;
      const int32_t* weights = context.Get<int32_t>(c.packed) +
                               (matrix * vectors * kLanes + panel) * quads + column - panel;
      VI total = hn::Zero(d32);
      for (Index k = 0; k < quads; ++k, weights += step) {
        total = AddQuads<Dot::kByPairs>(total, hn::Set(d32, 0x01010101), hn::LoadU(d32, weights));
      }

      const auto load = [&](In buffer, Index stride, float absent) HWY_ATTR {
        const float* from = context.Get<float>(buffer);
        return from ? hn::LoadN(df, from + matrix * stride + column, c.n - column)
                    : hn::Set(df, absent);
      };
      const VF y_scale = hn::Set(df, c.y_scale), scales = load(c.scales, c.epilogue_stride, 1);
      const VF weight_scales = c.by_column ? load(c.weight_scales, c.n, 1)
                                           : hn::Set(df, *context.Get<float>(c.weight_scales));
      const VF unit = hn::Div(hn::Mul(weight_scales, scales), y_scale);
      const VF zeros = hn::Add(load(c.weight_zeros, c.n, 0), hn::Set(df, c.weight_zero));
      VF bias = hn::Mul(load(c.bias, c.epilogue_stride, 0), scales);
      bias = hn::Add(bias, load(c.shifts, c.epilogue_stride, 0));
      bias = hn::Add(bias, load(c.offsets, c.epilogue_stride, 0));
      Columns& to = context.Get<Columns>(c.columns)[i];
      hn::StoreU(hn::Mul(total, hn::Set(d32, lost)), d32, to.start);
      hn::StoreU(hn::ConvertTo(df, total), df, to.total);
      hn::StoreU(hn::Mul(unit, hn::Set(df, c.x_scale)), df, to.scale);
      hn::StoreU(c.in_quads ? hn::Neg(hn::Mul(unit, zeros)) : zeros, df, to.offset);
      hn::StoreU(hn::Add(hn::Div(bias, y_scale), hn::Set(df, c.y_shift)), df, to.bias);
    }
  });
}

TFN_SIMD_END
