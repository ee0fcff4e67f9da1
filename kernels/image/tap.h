#pragma once

#include <cstdint>

namespace tfn {

// One input position's share of an output position. A negative index ends a list of them.
struct Tap {
  int32_t index;
  float weight;
};

}  // namespace tfn
