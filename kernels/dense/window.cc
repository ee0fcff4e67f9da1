#include "dense/window.h"

namespace tfn {

Index BatchCount(const List<int32_t>& axes, Index fields) {
  Index count = 1;
  for (Index axis = 0; axis < axes.size(); axis += fields) count *= axes[axis];
  return count;
}

Index BatchOffset(const List<int32_t>& axes, Index fields, Index field, Index index) {
  Index offset = 0;
  for (Index axis = axes.size() - fields; index > 0; axis -= fields) {
    offset += index % axes[axis] * axes[axis + field];
    index /= axes[axis];
  }
  return offset;
}

Range Parts(Range whole, Index parts, Range some) {
  return {whole.begin + Part(whole.size(), parts, some.begin).begin,
          whole.begin + Part(whole.size(), parts, some.end).begin};
}

void RunRectangles(Context& context, Index lines, Index width, float cost,
                   RectangleFunction function, const void* closure) {
  // With this many lines for each thread, one more or less hardly matters.
  constexpr Index kManyLines = 16;
  context.InSteps(lines * width, cost, [&](Index first, Index last) {
    const Index count = (last - first) / width, threads = ThreadsFor((last - first) * cost);
    const bool has_whole_lines = first % width == 0 && last % width == 0;
    const bool shares_evenly = count % threads == 0 || count >= kManyLines * threads;
    const Index unit = has_whole_lines && shares_evenly ? width : 1;
    ParallelFor((last - first) / unit, unit * cost, [=](Index begin, Index end) {
      ForEachRectangle({first + begin * unit, first + end * unit}, width,
                       [=](Range some, Range columns) { function(closure, some, columns); });
    });
  });
}

}  // namespace tfn
