// The shortcut for processors whose adders work beside their multipliers: Winograd's inner product,
//   a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1,
// whose last two terms belong to a row and to a column alone. Pairing two terms of every three
// keeps both kinds of unit busy. Every other pair is negated, so that the surplus terms cancel and
// the sums stay small.
#include "runtime/simd.h"

#include "dense/gemm-inl.h"

#if HWY_TARGET == HWY_AVX3
TFN_SIMD_BEGIN
namespace {

constexpr Index kRowsOfTile = 5;
// A group's terms 0 and 1 are a pair, 2 and 3 a negated pair, and 4 and 5 plain.
constexpr Index kGroup = 6;
static_assert(kPairedPiece % kGroup == 0);

// A staged row is a balanced piece of a row of a, then minus its surplus, then its scale.
constexpr Index kSurplus = kPairedPiece, kScale = kSurplus + 1;
constexpr Index kStagedRow = RoundUp(kPairedPiece, kLanes) + kLanes;
constexpr Index kStagedRows = kShortcutStackFloats / kStagedRow;

Index PieceLength(Index k) { return EvenBlock(k, kPairedPiece, kGroup); }

// A tile needs every register. Left to itself, the compiler reorders the steps and spills the sums.
TFN_INLINE void AddProduct(VF& sum, VF a, VF b) {
  asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw) : "memory");
}

template <bool kNegated>
TFN_INLINE VF Join(VF a, VF b) {
  if constexpr (kNegated) {
    asm volatile("vsubps %2, %1, %0" : "=v"(a.raw) : "v"(a.raw), "v"(b.raw));
  } else {
    asm volatile("vaddps %2, %1, %0" : "=v"(a.raw) : "v"(a.raw), "v"(b.raw));
  }
  return a;
}

template <Index kRows, Index kVectors>
struct Sums {
  static constexpr Index kWidth = kVectors * kLanes;
  VF at[kRows][kVectors];

  TFN_INLINE void AddTerm(const float* a, const float* b, Index term) {
    VF right[kVectors];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      right[j] = hn::LoadU(df, b + term * kWidth + j * kLanes);
    }
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
      const VF left = hn::Set(df, a[i * kStagedRow + term]);
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) AddProduct(at[i][j], left, right[j]);
    }
  }

  template <bool kNegated>
  TFN_INLINE void AddPair(const float* a, const float* b, Index term) {
    VF b0[kVectors], b1[kVectors];
    TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
      b0[j] = hn::LoadU(df, b + term * kWidth + j * kLanes);
      b1[j] = hn::LoadU(df, b + (term + 1) * kWidth + j * kLanes);
    }
    TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
      const VF a0 = hn::Set(df, a[i * kStagedRow + term]);
      const VF a1 = hn::Set(df, a[i * kStagedRow + term + 1]);
      TFN_UNROLL for (Index j = 0; j < kVectors; ++j) {
        // The negated pair is (b1 - a0) (a1 - b0).
        const VF left = Join<kNegated>(b1[j], a0);
        AddProduct(at[i][j], left, Join<kNegated>(a1, b0[j]));
      }
    }
  }
};

// One piece of the depth, for one panel.
struct Piece {
  const Product& p;
  const float* staged;
  const float* b;
  const float* surplus;
  Index column, depth;
  bool first, last;
  // The tiles share the fetching of the next piece of b.
  const float* ahead;
  Index ahead_step;
};

template <Index kRows, Index kVectors>
TFN_NOINLINE void Tiles(Piece& piece, Index row, Index row_end) {
  const Product& p = piece.p;
  const Index column = piece.column, y_row = p.y_stride, ahead_step = piece.ahead_step;
  const auto inside = hn::FirstN(df, std::min(p.n - column - (kVectors - 1) * kLanes, kLanes));
  const float* ahead = piece.ahead;
  for (; row < row_end; row += kRows) {
    const float *staged = piece.staged + row * kStagedRow, *a = staged, *b = piece.b;
    Sums<kRows, kVectors> sums;
    const auto each = [&](const auto& update) HWY_ATTR {
      TFN_UNROLL for (Index i = 0; i < kRows; ++i) {
        TFN_UNROLL for (Index j = 0; j < kVectors; ++j) update(sums.at[i][j], i, j * kLanes);
      }
    };
    each([&](VF& sum, Index i, Index j) HWY_ATTR {
      sum = hn::Add(hn::Set(df, a[i * kStagedRow + kSurplus]), hn::LoadU(df, piece.surplus + j));
    });
    const float* end = a + piece.depth;
    for (; a + kGroup <= end; a += kGroup, b += kGroup * sums.kWidth) {
      TFN_UNROLL for (Index i = 0; i < 3; ++i) __builtin_prefetch(ahead += ahead_step, 0, 2);
      sums.template AddPair<false>(a, b, 0);
      sums.AddTerm(a, b, 4);
      sums.template AddPair<true>(a, b, 2);
      sums.AddTerm(a, b, 5);
    }
    for (; a < end; ++a, b += sums.kWidth) sums.AddTerm(a, b, 0);

    const Index offset = row * y_row + column;
    float* y = p.y + offset;
    const auto scale = [&](Index i)
                           HWY_ATTR { return hn::Set(df, staged[i * kStagedRow + kScale]); };
    if (piece.first) {
      each([&](VF& sum, Index i, Index) HWY_ATTR { sum = hn::Mul(sum, scale(i)); });
    } else {
      each([&](VF& sum, Index i, Index j)
               HWY_ATTR { sum = hn::MulAdd(sum, scale(i), hn::LoadU(df, y + i * y_row + j)); });
    }
    if (piece.last) {
      const float *bias = p.finish.bias, *residual = p.finish.residual;
      const VF low = hn::Set(df, p.finish.low), high = hn::Set(df, p.finish.high);
      bias = bias ? bias + column : kZeros;
      each([&](VF& sum, Index, Index j) HWY_ATTR {
        sum = hn::MulAdd(sum, hn::LoadU(df, p.finish.scales + column + j), hn::LoadU(df, bias + j));
      });
      if (residual) {
        each([&](VF& sum, Index i, Index j) HWY_ATTR {
          sum = hn::Add(sum, hn::LoadU(df, residual + offset + i * y_row + j));
        });
      }
      each([&](VF& sum, Index, Index) HWY_ATTR { sum = Limit(sum, low, high); });
    }
    each([&](VF& sum, Index i, Index j) HWY_ATTR {
      if (j + kLanes < sums.kWidth) return hn::StoreU(sum, df, y + i * y_row + j);
      hn::BlendedStore(sum, inside, df, y + i * y_row + j);
    });
  }
  piece.ahead = ahead;
}

template <Index kRows>
constexpr std::array kTilesOfHeight{Tiles<kRows, 1>, Tiles<kRows, 2>, Tiles<kRows, 3>,
                                    Tiles<kRows, 4>};
constexpr std::array kTiles{kTilesOfHeight<1>, kTilesOfHeight<2>, kTilesOfHeight<3>,
                            kTilesOfHeight<4>, kTilesOfHeight<5>};

// Copies rows of `depth` floats, which may be in place already. False if one does not suit.
bool Stage(const float* a, Index a_stride, Index rows, Index depth, float* to) {
  HWY_ALIGN float signs[kStagedRow] = {};
  for (Index i = 0; i + kGroup <= depth; i += kGroup) signs[i] = -1, signs[i + 2] = 1;
  const Index last = (depth - 1) & -kLanes;
  const auto inside = hn::FirstN(df, depth - last);
  const float inverse_depth = 1.0f / depth;
  for (; rows > 0; --rows, a += a_stride, to += kStagedRow) {
    const VF tail = hn::MaskedLoad(inside, df, a + last);
    VF squares = hn::Zero(df), products = squares;
    const auto add = [&](VF v, Index i) HWY_ATTR {
      squares = hn::MulAdd(v, v, squares);
      products = hn::MulAdd(hn::Mul(v, hn::Load(df, signs + i)), hn::DupOdd(v), products);
    };
    for (Index i = 0; i < last; i += kLanes) add(hn::LoadU(df, a + i), i);
    add(tail, last);
    const float total = hn::ReduceSum(df, squares), mean = total * inverse_depth;
    if (IsDominated(squares, total)) return false;
    const float surplus = hn::ReduceSum(df, products);
    float scale = BalancingScale(mean), factor = 1 / scale;
    if (HWY_UNLIKELY(!IsModerate(mean))) {
      Index count = hn::CountTrue(df, hn::Ne(tail, hn::Zero(df)));
      for (Index i = 0; i < last; i += kLanes) {
        count += hn::CountTrue(df, hn::Ne(hn::LoadU(df, a + i), hn::Zero(df)));
      }
      if (count > 0) return false;
      scale = factor = 0;
    }
    for (Index i = 0; i < last; i += kLanes) {
      hn::Store(hn::Mul(hn::LoadU(df, a + i), hn::Set(df, factor)), df, to + i);
    }
    hn::Store(hn::Mul(tail, hn::Set(df, factor)), df, to + last);
    to[kSurplus] = surplus * factor * factor, to[kScale] = scale;
  }
  return true;
}

}  // namespace

bool HasShortcut() { return __builtin_cpu_is("amd"); }

// Weights that stay in cache are cheap to read again. Then few rows keep y's lines in order.
Index ShortcutRows(const Product& p) { return p.k * p.n <= 48 * 1024 ? 30 : kStagedRows / 2; }

void SumColumnPairs(const float* top, Index step, Index k, float* table, Index table_stride) {
  const Index length = PieceLength(k);
  for (Index first = 0; first < k; first += length) {
    VF sum = hn::Zero(df);
    for (Index i = first; i + kGroup <= std::min(first + length, k); i += kGroup) {
      const auto row = [&](Index term) HWY_ATTR { return hn::LoadU(df, top + (i + term) * step); };
      sum = hn::Add(sum, hn::NegMulAdd(row(0), row(1), hn::Mul(row(2), row(3))));
    }
    hn::StoreU(sum, df, table += table_stride);
  }
}

bool MultiplyByShortcut(const Product& p) {
  HWY_ALIGN float staged[kStagedRows * kStagedRow];
  const Index length = PieceLength(p.k), pieces = CeilDiv(p.k, length);
  const Index run = EvenBlock(pieces, kStagedRows / p.m, 1), piece_floats = p.m * kStagedRow;
  const Index tiles = CeilDiv(p.m, kRowsOfTile), height = p.m / tiles;
  const Index taller_end = p.m % tiles * (height + 1);
  const Index ahead_step = std::min(CeilDiv(kGroup * kPanelWidth, 3 * tiles), kLanes);

  for (Index begin = 0; begin < pieces; begin += run) {
    const Index end = std::min(begin + run, pieces);
    for (Index i = begin; i < end; ++i) {
      Product part = p;
      KeepDepth(part, i * length, length);
      float* to = staged + (i - begin) * piece_floats;
      if (p.window) GatherPatches(part, p.m, part.k, to, kStagedRow);
      if (!Stage(p.window ? to : part.a, p.window ? kStagedRow : p.a_stride_m, p.m, part.k, to)) {
        return false;
      }
    }
    for (Index column = 0; column < p.n; column += kPanelWidth) {
      const Index vectors = std::min(CeilDiv(p.n - column, kLanes), kPanelVectors);
      const float* panel = p.b + column * p.k;
      for (Index i = begin; i < end; ++i) {
        const float* b = panel + i * length * vectors * kLanes;
        const float* next_panel = column + kPanelWidth < p.n
                                      ? panel + (p.k + begin * length) * kPanelWidth
                                      : p.b + (end < pieces ? end : 0) * length * kPanelWidth;
        Piece piece{.p = p,
                    .staged = staged + (i - begin) * piece_floats,
                    .b = b,
                    .surplus = p.finish.scales + (i + 1) * p.table_stride + column,
                    .column = column,
                    .depth = std::min(length, p.k - i * length),
                    .first = i == 0,
                    .last = i == pieces - 1,
                    .ahead = i + 1 < end ? b + length * vectors * kLanes : next_panel,
                    .ahead_step = ahead_step};
        if (taller_end > 0) kTiles[height][vectors - 1](piece, 0, taller_end);
        kTiles[height - 1][vectors - 1](piece, taller_end, p.m);
      }
    }
  }
  ApplyCurve(p.finish, p.y, p.y_stride, p.m, p.n);
  return true;
}

TFN_SIMD_END
#endif
