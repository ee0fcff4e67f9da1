// One step of an elementwise program, and the parts of it that work without vectors.
#pragma once

#include "commands/elementwise.gen.h"

namespace tfn {

// The result may be one of the operands. A step may read and write up to a whole kStepGroup.
struct Operands {
  void* y;
  const void *a, *b, *c;
  Index count;
  // A bit for each of a, b and c that holds just one group, to be used again and again.
  int uniform;
};

// For float32 and float64. False if `checkFinite` finds otherwise.
bool RunRealStep(Step step, DType dtype, const Operands& o);
// For int32, int64 and uint64. False on a division by zero or a negative power.
bool RunIntegerStep(Step step, DType dtype, const Operands& o);
void RunComplexStep(Step step, const Operands& o);

// Any cast of at most kMaxBlock elements. It cannot work in place.
void Convert(DType from, DType to, const Operands& o);

struct Complex {
  double re, im;
};

inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

}  // namespace tfn
