// One line of a depthwise convolution.
#include "dense/gemm-inl.h"
#include "dense/window.h"

#if defined(TFN_DENSE_DEPTHWISE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_DENSE_DEPTHWISE_INL_H_
#undef TFN_DENSE_DEPTHWISE_INL_H_
#else
#define TFN_DENSE_DEPTHWISE_INL_H_
#endif

TFN_SIMD_BEGIN

// All distances are in floats.
struct DepthwiseLine {
  // The rows of x under the window, without those in the padding. They wrap around at `ring_end`.
  const float* x;
  Index rows, row_step, row_size;
  const float* ring_end;
  Index ring_size;
  // Within a row: where the first pixel's first tap lies, and how far the next of each.
  Index start, pixel_step, taps, tap_step;
  const float* filter;
  Index filter_row_step, filter_tap_step;
  float* y;
  Index pixels, y_step, channels;
};

// The line at height `y` of the output, with `x` at the top of its image.
DepthwiseLine ForwardLine(const Window& w, Index y, const float* x, const float* filter, float* to);

// The finish has no residual.
void Convolve(const DepthwiseLine& line, const Finish& finish);

TFN_SIMD_END

#endif
