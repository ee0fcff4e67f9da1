// Convolutions that read bands of padded lines. The products are those over the whole of the
// patches.
#include "dense/gemm-inl.h"
#include "dense/window.h"

#if defined(TFN_DENSE_BANDS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_DENSE_BANDS_INL_H_
#undef TFN_DENSE_BANDS_INL_H_
#else
#define TFN_DENSE_BANDS_INL_H_
#endif

TFN_SIMD_BEGIN

bool SuitsBands(const Window& w);

// Computes the output, on all threads.
void ConvolveBands(Context& context, const Window& w, const Product& whole);

// Computes the filter's gradient from some lines of the output's, of which there is at least one.
void SumBands(const Window& w, const Product& whole, Range lines);

TFN_SIMD_END

#endif
