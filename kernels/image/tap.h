#pragma once

#include <cstdint>

namespace tfn {

// One input position's share of an output position. A negative index ends a list of them.
struct Tap {
  int32_t index;
  float weight;
};

// a * b + c, rounded once. libtensorflow is built to fuse these, and in a coordinate the last bit
// decides which pixel is taken.
inline float Fused(float a, float b, float c) { return double{a} * b + c; }

}  // namespace tfn
