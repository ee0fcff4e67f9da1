// Index arithmetic for batches and sliding windows. A line is a row of an image's pixels, numbered
// through all depths and images.
#pragma once

#include "commands/dense.gen.h"

namespace tfn {

// `axes` has `fields` numbers per axis: its size, then strides.
Index BatchCount(const List<int32_t>& axes, Index fields);
Index BatchOffset(const List<int32_t>& axes, Index fields, Index field, Index index);

struct Line {
  Index image, z, y;
};

inline Index OutputLines(const Window& w) { return Index{w.images} * w.out_d * w.out_h; }
inline Index Taps(const Window& w) { return Index{w.size_d} * w.size_h * w.size_w; }

// Where the window's first tap lies for a line of the output.
inline Line OutputLine(const Window& w, Index line) {
  const Index plane = line / w.out_h;
  return {plane / w.out_d, plane % w.out_d * w.stride_d - w.pad_d,
          line % w.out_h * w.stride_h - w.pad_h};
}

// The line of the input under a row of the window, or -1 in the padding.
inline Index InputLine(const Window& w, const Line& at, Index kz, Index ky) {
  const Index z = at.z + kz * w.dilation_d, y = at.y + ky * w.dilation_h;
  return z < 0 || z >= w.in_d || y < 0 || y >= w.in_h ? -1 : (at.image * w.in_d + z) * w.in_h + y;
}

struct Range {
  Index begin, end;
  Index size() const { return end - begin; }
};

// The i in [0, count) for which start + i * step lies in [0, limit).
inline Range Inside(Index start, Index step, Index count, Index limit) {
  const Index begin = start >= 0 ? 0 : std::min(count, CeilDiv(-start, step));
  if (start + (count - 1) * step < limit) return {begin, count};
  return {begin, std::max(begin, start >= limit ? 0 : CeilDiv(limit - start, step))};
}

// The part with the given index, when [0, count) is cut evenly.
inline Range Part(Index count, Index parts, Index index) {
  const Index size = count / parts, longer = count % parts;
  const Index begin = index * size + std::min(index, longer);
  return {begin, begin + size + (index < longer)};
}

// Some neighbouring parts as one, when `whole` is cut evenly.
Range Parts(Range whole, Index parts, Range some);

// Calls `body(lines, columns)` on up to three rectangles that cover some places of a grid, which
// are numbered line by line.
template <typename Body>
TFN_INLINE void ForEachRectangle(Range places, Index width, const Body& body) {
  for (Index begin = places.begin, end = places.end; begin < end;) {
    const Index line = begin / width, column = begin % width;
    const Index columns = std::min(width - column, end - begin);
    const Index lines = columns == width ? (end - begin) / width : 1;
    body(Range{line, line + lines}, Range{column, column + columns});
    begin += lines * columns;
  }
}

// Calls `body(lines, columns)` on rectangles that cover an image, on all threads. Each thread gets
// as many pixels as it would get rows of a product, so that it finds them in its own cache.
// `cost` is in cycles per pixel.
using RectangleFunction = void (*)(const void* closure, Range lines, Range columns);
void RunRectangles(Context& context, Index lines, Index width, float cost,
                   RectangleFunction function, const void* closure);

template <typename Body>
void SharePixels(Context& context, Index lines, Index width, float cost, const Body& body) {
  RunRectangles(
      context, lines, width, cost,
      [](const void* closure, Range some_lines, Range columns) {
        (*static_cast<const Body*>(closure))(some_lines, columns);
      },
      &body);
}

}  // namespace tfn
