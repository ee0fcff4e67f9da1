// Attention whose scores exist only a few rows at a time, so memory is linear in the length.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"
#include "dense/window.h"

TFN_SIMD_BEGIN

TFN_KERNEL(Attention) {
  const Index length = c.length, stride = RoundUp(length, kLanes);
  const Index tiles = CeilDiv(c.rows, kTileRows);
  const Index most_rows = std::min(4 * kTileRows, kAttentionStackFloats / stride);
  const float cost = static_cast<float>(kTileRows) * length * (c.depth + c.width + 32);
  const auto attend = [&](Index matrix, Range all, float* scores) HWY_ATTR {
    const auto offset = [&](Index field) { return BatchOffset(c.batch, 6, field, matrix); };
    const Index height = EvenBlock(all.size(), most_rows, 1);
    for (Index top = all.begin; top < all.end; top += height) {
      const Range rows{top, std::min(top + height, all.end)};
      Product first = PackedProduct(context.Get<float>(c.q) + offset(1) + rows.begin * c.q_stride_m,
                                    c.q_stride_m, context.Get<float>(c.keys) + offset(2), scores,
                                    stride, rows.size(), stride, c.depth);
      first.a_stride_k = c.q_stride_k, first.piece = PieceOf(c.depth);
      MultiplyBlock(first);

      const float* mask = context.Get<float>(c.mask);
      if (mask) mask += offset(4) + rows.begin * c.mask_stride;
      const VF scale = hn::Set(df, c.scale);
      for (Index row = 0; row < rows.size(); ++row) {
        float* line = scores + row * stride;
        for (Index j = 0; (mask || c.scale != 1) && j < length; j += kLanes) {
          VF v = hn::Mul(hn::Load(df, line + j), scale);
          if (mask) {
            const VF m = hn::LoadU(df, mask + row * c.mask_stride + j);
            v = c.selects ? hn::IfThenElse(hn::Eq(m, hn::Zero(df)), hn::Set(df, c.filler), v)
                          : hn::Add(v, m);
          }
          hn::Store(v, df, line + j);
        }
        SoftmaxRow(line, line, length);
      }

      Product second = PackedProduct(scores, stride, context.Get<float>(c.values) + offset(3),
                                     context.Get<float>(c.y) + offset(5) + rows.begin * c.y_stride,
                                     c.y_stride, rows.size(), c.width, length);
      second.piece = PieceOf(length);
      MultiplyBlock(second);
    }
  };
  const auto run = [&](Index begin, Index end) HWY_ATTR {
    alignas(64) float scores[kAttentionStackFloats + kLanes];
    ForEachRectangle({begin, end}, tiles, [&](Range matrices, Range some) HWY_ATTR {
      for (Index matrix = matrices.begin; matrix < matrices.end; ++matrix) {
        attend(matrix, Parts({0, c.rows}, tiles, some), scores);
      }
    });
  };
  context.ParallelFor(BatchCount(c.batch, 6) * tiles, cost / kMacsPerCycle, run);
}

TFN_SIMD_END
