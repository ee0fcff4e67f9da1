// Products that skip the zeros in their weights. Rows are turned to lie along the vectors, so that
// one weight meets many of them at once.
#include "runtime/simd.h"

#include "commands/pruned.gen.h"
#include "dense/gemm-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr Index kMostRows = kPrunedVectors * kLanes;
// Fewer sums would only wait for each other.
constexpr Index kLeastVectors = 5;
constexpr uint32_t kPlaceBits = kPrunedPiece - 1;

// One element of each row of a block.
using Line = float[kMostRows];
using Square = VF[kLanes];

TFN_INLINE void Transpose(Square& square) {
  TFN_UNROLL for (Index width = 1; width < kLanes; width *= 2) {
    Square next;
    TFN_UNROLL for (Index i = 0; i < kLanes / 2; ++i) {
      next[2 * i] = hn::InterleaveWholeLower(df, square[i], square[i + kLanes / 2]);
      next[2 * i + 1] = hn::InterleaveWholeUpper(df, square[i], square[i + kLanes / 2]);
    }
    TFN_UNROLL for (Index i = 0; i < kLanes; ++i) square[i] = next[i];
  }
}

// Rows past the edge repeat the last row. False if it may have met a number that is not finite.
TFN_NOINLINE bool TurnRows(const float* x, Index stride, Index rows, Index vectors, Index depth,
                           Line* lines) {
  VF total = hn::Zero(df);
  for (Index row = 0; row < vectors * kLanes; row += kLanes) {
    const float* from[kLanes];
    TFN_UNROLL for (Index i = 0; i < kLanes; ++i) from[i] =
        x + std::min(row + i, rows - 1) * stride;
    for (Index at = 0; at < depth; at += kLanes) {
      Square square;
      TFN_UNROLL for (Index i = 0; i < kLanes; ++i) square[i] = hn::LoadU(df, from[i] + at);
      Transpose(square);
      VF sum = square[0];
      TFN_UNROLL for (Index i = 0; i < kLanes; ++i) {
        hn::Store(square[i], df, lines[at + i] + row);
        if (i > 0) sum = hn::Add(sum, square[i]);
      }
      total = hn::Add(total, sum);
    }
  }
  return hn::AllTrue(df, hn::IsFinite(total));
}

template <Index kVectors>
TFN_NOINLINE void SumColumns(const Line* lines, const uint32_t* entries, const int32_t* starts,
                             Index count, Line* to) {
  const hn::RebindToUnsigned<DF> du;
  const auto weight_bits = hn::Set(du, ~kPlaceBits);
  const uint32_t* entry = entries + starts[0];
  for (Index column = 0; column < count; ++column) {
    VF sums[kVectors];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) sums[j] = hn::Zero(df);
    for (const uint32_t* end = entries + starts[column + 1]; entry != end; ++entry) {
      const VF weight = hn::BitCast(df, hn::And(hn::Set(du, *entry), weight_bits));
      const float* line = lines[*entry & kPlaceBits];
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
        sums[j] = hn::MulAdd(weight, hn::Load(df, line + j * kLanes), sums[j]);
      }
    }
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) hn::Store(sums[j], df, to[column] + j * kLanes);
  }
}

template <Index kVectors>
TFN_INLINE auto SummerFor(Index vectors) {
  if constexpr (kVectors > kLeastVectors) {
    if (vectors < kVectors) return SummerFor<kVectors - 1>(vectors);
  }
  return &SumColumns<kVectors>;
}

// Zero times infinity or NaN is NaN, even though it was skipped.
TFN_COLD void SpreadNans(const Line* lines, Index rows, Index depth, const uint32_t* entries,
                         const int32_t* starts, Index count, Line* sums) {
  for (Index column = 0; column < count; ++column) {
    for (Index at = 0, next = starts[column]; at < depth; ++at) {
      if (next < starts[column + 1] && Index(entries[next] & kPlaceBits) == at) {
        ++next;
        continue;
      }
      for (Index row = 0; row < rows; ++row) {
        if (!std::isfinite(lines[at][row])) sums[column][row] = NAN;
      }
    }
  }
}

// Turns the sums of a vector of columns back into rows. Only the last piece has a `finish`.
TFN_NOINLINE void StoreSums(const Line* sums, Index rows, Index count, bool adds,
                            const Finish* finish, float* y, Index stride) {
  const Finish steps = finish ? *finish : Finish{};
  const VF low = hn::Set(df, steps.low), high = hn::Set(df, steps.high);
  for (Index row = 0; row < rows; row += kLanes) {
    Square square;
    TFN_UNROLL for (Index i = 0; i < kLanes; ++i) square[i] = hn::Load(df, sums[i] + row);
    Transpose(square);
    TFN_UNROLL for (Index i = 0; i < kLanes; ++i) {
      if (row + i == rows) return;
      const Index offset = (row + i) * stride;
      VF sum = adds ? hn::Add(square[i], hn::LoadU(df, y + offset)) : square[i];
      if (finish) sum = Limit(steps.WithResidual(steps.Affine(sum, 0), 0, offset), low, high);
      StoreUpTo(sum, y + offset, count);
    }
  }
}

// Columns [begin, end) of one block of rows.
void MultiplyPruned(const PrunedProductCommand& c, const Context& context, Index first, Index rows,
                    Index begin, Index end) {
  alignas(64) Line lines[kPrunedPiece], sums[kLanes];
  const uint32_t* entries = context.Get<uint32_t>(c.entries);
  const int32_t* starts = context.Get<int32_t>(c.starts);
  const Finish finish = Resolve(c, context).At(0, first * c.n);
  float* y = context.Get<float>(c.y) + first * c.n;
  const Index vectors = std::max(CeilDiv(rows, kLanes), kLeastVectors);
  const auto sum_columns = SummerFor<kPrunedVectors>(vectors);
  for (Index done = 0; done < c.k; done += kPrunedPiece, starts += c.n) {
    const Index depth = std::min<Index>(kPrunedPiece, c.k - done);
    const float* x = context.Get<float>(c.x) + first * c.k + done;
    const bool is_finite = TurnRows(x, c.k, rows, vectors, depth, lines);
    for (Index column = begin; column < end; column += kLanes) {
      const Index count = std::min(kLanes, end - column);
      sum_columns(lines, entries, starts + column, count, sums);
      if (!is_finite) SpreadNans(lines, rows, depth, entries, starts + column, count, sums);
      const Finish own = finish.At(column, column);
      StoreSums(sums, rows, count, done > 0, done + depth == c.k ? &own : nullptr, y + column, c.n);
    }
  }
  ApplyCurve(finish.At(begin, begin), y + begin, c.n, rows, end - begin);
}

}  // namespace

TFN_KERNEL(PackPruned) {
  const float* weights = context.Get<float>(c.weights);
  int32_t* starts = context.Get<int32_t>(c.starts);
  uint32_t* entries = context.Get<uint32_t>(c.entries);
  int32_t count = 0;
  for (Index done = 0; done < c.k; done += kPrunedPiece) {
    for (Index column = 0; column < c.n; ++column) {
      *starts++ = count;
      for (Index at = done; at < std::min<Index>(done + kPrunedPiece, c.k); ++at) {
        const float weight = weights[at * c.n + column];
        if (weight == 0) continue;
        entries[count++] = (std::bit_cast<uint32_t>(weight) & ~kPlaceBits) | (at - done);
      }
    }
  }
  *starts = count;
}

TFN_KERNEL(PrunedProduct) {
  const Index block_rows = EvenBlock(c.m, kMostRows, kLanes), blocks = CeilDiv(c.m, block_rows);
  // Each part of the columns turns the rows again, so there are parts only for idle threads.
  const Index width = RoundUp(CeilDiv(c.n, CeilDiv(ThreadCount(), blocks)), kLanes);
  const Index parts = CeilDiv(c.n, width);
  const Index kept = context.Get<int32_t>(c.starts)[CeilDiv(c.k, kPrunedPiece) * c.n];
  const float cost = (kept + 4.0f * (c.k + c.n)) * kPrunedVectors / parts;
  context.ParallelFor(blocks * parts, cost, [&](Index begin, Index end) HWY_ATTR {
    for (Index item = begin; item < end; ++item) {
      const Index first = item / parts * block_rows, column = item % parts * width;
      MultiplyPruned(c, context, first, std::min(block_rows, c.m - first), column,
                     std::min<Index>(column + width, c.n));
    }
  });
}

TFN_SIMD_END
