// The strided copy. The last two axes form a plane, which is cut into tiles for threads and caches.
#include <cmath>

#include "commands/movement.gen.h"
#include "movement/bytes.h"

namespace tfn {
namespace {

// The compiler drops axes of size 1, so a count that fits 32 bits has no more axes than this.
constexpr int kMostAxes = 34;
constexpr Index kTileBytes = 16384;
// Each call of memset takes a while to get up to speed.
constexpr Index kZeroTileBytes = 131072;
constexpr Index kTransposedTileSide = 32;

using Words = uint32_t __attribute__((vector_size(16)));

// Strides are in bytes.
struct Axis {
  Index size, x, y;
};

using CopyTile = void (*)(uint8_t* y, const uint8_t* x, const Axis& rows, const Axis& columns);

void CopyRuns(uint8_t* y, const uint8_t* x, const Axis& rows, const Axis& columns) {
  const auto [count, x_stride, y_stride] = rows;
  const Index bytes = columns.size * columns.y;
  for (Index row = 0; row < count; ++row, x += x_stride, y += y_stride) CopyBytes(y, x, bytes);
}

void ZeroRuns(uint8_t* y, const uint8_t*, const Axis& rows, const Axis& columns) {
  for (Index row = 0; row < rows.size; ++row)
    std::memset(y + row * rows.y, 0, columns.size * columns.y);
}

template <typename T>
TFN_NOINLINE void CopyItems(uint8_t* y, const uint8_t* x, const Axis& rows, const Axis& columns) {
  // The tile is in cache, so a short axis can be the outer loop.
  const bool swaps = columns.size < 8 && columns.size < rows.size;
  const Axis outer = swaps ? columns : rows;
  const auto [count, x_stride, y_stride] = swaps ? rows : columns;
  for (Index line = 0; line < outer.size; ++line) {
    const uint8_t* from = x + line * outer.x;
    uint8_t* to = y + line * outer.y;
    for (Index left = count; left > 0; --left, from += x_stride, to += y_stride) {
      StoreAs(to, LoadAs<T>(from));
    }
  }
}

// For rows of at least one block.
template <typename T>
void RepeatItems(uint8_t* y, const uint8_t* x, const Axis& rows, const Axis& columns) {
  const Index bytes = columns.size * sizeof(T);
  for (Index row = 0; row < rows.size; ++row, x += rows.x, y += rows.y) {
    Block block;
    if constexpr (sizeof(T) == 16) {
      block = LoadAs<Block>(x);
    } else {
      typedef T Items __attribute__((vector_size(16)));
      block = Block(Items{} + LoadAs<T>(x));
    }
    Index i = 0;
    for (; i + 64 <= bytes; i += 64) {
      TFN_UNROLL
      for (int part = 0; part < 64; part += 16) StoreAs(y + i + part, block);
    }
    for (; i + 16 < bytes; i += 16) StoreAs(y + i, block);
    StoreAs(y + bytes - 16, block);
  }
}

// Four-byte items, contiguous down x's rows and along y's columns. Edge blocks overlap the others.
void TransposeWords(uint8_t* y, const uint8_t* x, const Axis& rows, const Axis& columns) {
  const Index height = rows.size, width = columns.size, x_stride = columns.x, y_stride = rows.y;
  if (height < 4 || width < 4) return CopyItems<uint32_t>(y, x, rows, columns);
  for (Index next_row = 0; next_row < height; next_row += 4) {
    const Index row = std::min(next_row, height - 4);
    for (Index next_column = 0; next_column < width; next_column += 4) {
      const Index column = std::min(next_column, width - 4);
      const uint8_t* from = x + column * x_stride + 4 * row;
      uint8_t* to = y + row * y_stride + 4 * column;
      const Words a = LoadAs<Words>(from), b = LoadAs<Words>(from + x_stride);
      const Words c = LoadAs<Words>(from + 2 * x_stride), d = LoadAs<Words>(from + 3 * x_stride);
      const Words ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
      const Words cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
      const Words ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
      const Words cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
      StoreAs(to, __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5));
      StoreAs(to + y_stride, __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7));
      StoreAs(to + 2 * y_stride, __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5));
      StoreAs(to + 3 * y_stride, __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7));
    }
  }
}

// Four-byte items, backwards along x's rows, of which there are at least four.
void ReverseWords(uint8_t* y, const uint8_t* x, const Axis& rows, const Axis& columns) {
  const Index last = 4 * columns.size - 16;
  for (Index row = 0; row < rows.size; ++row, x += rows.x, y += rows.y) {
    const auto move = [&](Index i) {
      const Words words = LoadAs<Words>(x - 12 - i);
      StoreAs(y + i, __builtin_shufflevector(words, words, 3, 2, 1, 0));
    };
    Index i = 0;
    for (; i + 16 < last; i += 32) move(i), move(i + 16);
    if (i < last) move(i);
    move(last);
  }
}

// TensorFlow's ranges round once. A double holds the product of two floats exactly.
template <typename T>
T MulAdd(T a, T b, T c) {
  if constexpr (std::is_same_v<T, float>) return double{a} * b + c;
  if constexpr (std::is_same_v<T, double>) return std::fma(a, b, c);
  return a * b + c;
}

}  // namespace

TFN_KERNEL(Copy) {
  static constexpr Block kZeros = {};
  const Index width = c.width, item = c.item_bytes;
  const uint8_t* x =
      c.x ? context.Get(c.x) + c.x_offset * width : reinterpret_cast<const uint8_t*>(&kZeros);
  uint8_t* y = context.Get(c.y) + c.y_offset * width;
  Axis axes[kMostAxes];
  const int rank = c.axes.size() / 3;
  for (int i = 0; i < rank; ++i) {
    axes[i] = {c.axes[3 * i], c.axes[3 * i + 1] * width, c.axes[3 * i + 2] * width};
    if (axes[i].size == 0) return;
  }
  Axis &rows = axes[rank - 2], &columns = axes[rank - 1];

  Index tile_columns = std::min(columns.size, kTileBytes / item);
  CopyTile copy_tile = CopyRuns;
  if (columns.y == item && !c.x && columns.size * item >= kLibraryBytes) {
    copy_tile = ZeroRuns;
    tile_columns = std::min(columns.size, kZeroTileBytes / item);
  } else if (columns.y == item && columns.x == 0 && columns.size * item >= 16) {
    WithItemType(item, [&]<typename T>(T) { copy_tile = RepeatItems<T>; });
  } else if (item == 4 && columns.y == 4 && columns.x == -4 && columns.size >= 4) {
    copy_tile = ReverseWords;
  } else if (columns.y != item || columns.x != item) {
    WithItemType(item, [&]<typename T>(T) { copy_tile = CopyItems<T>; });
    if (rows.x == item && columns.x != 0 && rows.size > 1) {
      tile_columns = std::min(columns.size, std::max(kTransposedTileSide, 1024 / rows.size));
      if (item == 4 && columns.y == 4) copy_tile = TransposeWords;
    }
  }
  const Index tile_rows = std::min(rows.size, CeilDiv(kTileBytes / item, tile_columns));

  // From here the plane's axes step over tiles. The last tile of a row takes what is left over.
  const Axis all_rows = rows, all_columns = columns;
  rows = {CeilDiv(rows.size, tile_rows), rows.x * tile_rows, rows.y * tile_rows};
  columns = {columns.size / tile_columns, columns.x * tile_columns, columns.y * tile_columns};
  Index tiles = 1;
  for (int i = 0; i < rank; ++i) tiles *= axes[i].size;
  const float cost = 10 + tile_rows * (4 + tile_columns * (copy_tile == CopyRuns ? item / 8.f : 1));

  context.ParallelFor(tiles, cost, [&](Index begin, Index end) {
    Index place[kMostAxes];
    const uint8_t* from = x;
    uint8_t* to = y;
    for (Index i = rank - 1, rest = begin; i >= 0; rest /= axes[i--].size) {
      place[i] = rest % axes[i].size;
      from += place[i] * axes[i].x;
      to += place[i] * axes[i].y;
    }
    for (Index tile = begin; tile < end; ++tile) {
      Axis some_rows = all_rows, some_columns = all_columns;
      some_rows.size = std::min(tile_rows, all_rows.size - place[rank - 2] * tile_rows);
      some_columns.size = place[rank - 1] + 1 < columns.size
                              ? tile_columns
                              : all_columns.size - place[rank - 1] * tile_columns;
      copy_tile(to, from, some_rows, some_columns);
      for (int i = rank - 1; i >= 0; --i) {
        from += axes[i].x;
        to += axes[i].y;
        if (++place[i] < axes[i].size) break;
        from -= place[i] * axes[i].x;
        to -= place[i] * axes[i].y;
        place[i] = 0;
      }
    }
  });
}

TFN_KERNEL(Band) {
  const Index width = c.width, columns = c.columns;
  context.ParallelFor(c.matrices * c.rows, 40 + columns * width / 8, [&](Index begin, Index end) {
    const uint8_t* x = context.Get(c.x);
    uint8_t* y = context.Get(c.y);
    std::memset(y + begin * columns * width, 0, (end - begin) * columns * width);
    for (Index line = begin; line < end; ++line) {
      const Index row = line % c.rows, first = std::max<Index>(row + c.low, 0);
      const Index kept = std::min<Index>(c.high + 1, columns - row) + row - first;
      const Index offset = (line * columns + first) * width;
      if (kept > 0) CopyBytes(y + offset, x + offset, kept * width);
    }
  });
}

TFN_KERNEL(Ramp) {
  const auto ramp = [&]<typename T>(T) {
    const T start = *context.Get<T>(c.start), step = *context.Get<T>(c.step);
    T* y = context.Get<T>(c.y);
    for (Index i = 0, count = c.count; i < count; ++i)
      y[i] = MulAdd(static_cast<T>(i), step, start);
  };
  if (c.dtype == DType::kFloat32) return ramp(float{});
  if (c.dtype == DType::kFloat64) return ramp(double{});
  if (c.dtype == DType::kInt32) return ramp(int32_t{});
  ramp(int64_t{});
}

}  // namespace tfn
