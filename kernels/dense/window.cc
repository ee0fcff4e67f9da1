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

}  // namespace tfn
