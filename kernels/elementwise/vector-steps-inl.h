// The steps that work on vectors. Each returns false if it has no code for its arguments.
#include "elementwise/step.h"

#if defined(TFN_ELEMENTWISE_VECTOR_STEPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_ELEMENTWISE_VECTOR_STEPS_INL_H_
#undef TFN_ELEMENTWISE_VECTOR_STEPS_INL_H_
#else
#define TFN_ELEMENTWISE_VECTOR_STEPS_INL_H_
#endif

TFN_SIMD_BEGIN

bool RunArithmetic(Step step, DType dtype, const Operands& o);
bool RunVectorCast(DType from, DType to, const Operands& o);
bool RunFloatFunction(Step step, const Operands& o);

TFN_SIMD_END

#endif
