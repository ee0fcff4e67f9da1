// Casts between any two dtypes, by way of doubles or 64-bit integers.
#include <cmath>

#include "elementwise/step.h"
#include "hwy/base.h"

namespace tfn {
namespace {

using enum DType;

template <typename From, typename To>
TFN_NOINLINE void Copy(const void* x, void* y, Index count, Index x_step = 1, Index y_step = 1) {
  if (x == y) return;
  for (Index i = 0; i < count; ++i) {
    static_cast<To*>(y)[i * y_step] =
        hwy::ConvertScalarTo<To>(static_cast<const From*>(x)[i * x_step]);
  }
}

bool IsComplex(DType dtype) { return dtype == kComplex64 || dtype == kComplex128; }

DType PartOf(DType dtype) {
  return dtype == kComplex64 ? kFloat32 : dtype == kComplex128 ? kFloat64 : dtype;
}

bool IsReal(DType dtype) {
  return dtype == kFloat32 || dtype == kFloat64 || dtype == kFloat16 || dtype == kBfloat16;
}

// Out of range, C leaves this undefined. These are the results of x86, and so of TensorFlow there.
int64_t Truncate(double x, DType to) {
  if (to == kUint64 && x >= 0x1p63) return x < 0x1p64 ? static_cast<uint64_t>(x) : 0;
  if (ElementBytes(to) == 8 || to == kUint32) {
    return std::fabs(x) < 0x1p63 ? static_cast<int64_t>(x) : INT64_MIN;
  }
  return std::fabs(x) < 0x1p31 ? static_cast<int64_t>(x) : INT32_MIN;
}

}  // namespace

void Convert(DType from, DType to, const Operands& o) {
  const bool both_complex = IsComplex(from) && IsComplex(to);
  const Index n = o.count << both_complex;
  const Index x_step = 1 + (IsComplex(from) && !both_complex);
  const Index y_step = 1 + (IsComplex(to) && !both_complex);
  from = PartOf(from), to = PartOf(to);
  // A cast to or from the wide dtypes themselves takes a single pass.
  const bool is_dense = x_step == 1 && y_step == 1;
  const auto staging = [&](auto* own, bool is_source, bool is_result) {
    void* end = is_result ? o.y : const_cast<void*>(o.a);
    return is_dense && (is_source || is_result) && from != to ? static_cast<decltype(own)>(end)
                                                              : own;
  };
  double own_reals[2 * kMaxBlock];
  int64_t own_wholes[kMaxBlock];
  double* reals = staging(own_reals, from == kFloat64, to == kFloat64);
  int64_t* wholes = staging(own_wholes, from == kInt64, to == kInt64);
  float floats[kMaxBlock];

  switch (from) {
    case kFloat16:
      Copy<hwy::float16_t, float>(o.a, floats, n);
      Copy<float, double>(floats, reals, n);
      break;
    case kBfloat16:
      Copy<hwy::bfloat16_t, float>(o.a, floats, n);
      Copy<float, double>(floats, reals, n);
      break;
    case kFloat32:
      Copy<float, double>(o.a, reals, n, x_step);
      break;
    case kFloat64:
      Copy<double, double>(o.a, reals, n, x_step);
      break;
    case kInt8:
      Copy<int8_t, int64_t>(o.a, wholes, n);
      break;
    case kBool:
    case kUint8:
      Copy<uint8_t, int64_t>(o.a, wholes, n);
      break;
    case kInt16:
      Copy<int16_t, int64_t>(o.a, wholes, n);
      break;
    case kUint16:
      Copy<uint16_t, int64_t>(o.a, wholes, n);
      break;
    case kInt32:
      Copy<int32_t, int64_t>(o.a, wholes, n);
      break;
    case kUint32:
      Copy<uint32_t, int64_t>(o.a, wholes, n);
      break;
    default:
      Copy<int64_t, int64_t>(o.a, wholes, n);
  }

  if (to == kBool) {
    const bool is_real = IsReal(from);
    for (Index i = 0; i < n; ++i)
      static_cast<bool*>(o.y)[i] = is_real ? reals[i] != 0 : wholes[i] != 0;
    return;
  }
  if (IsReal(from) && !IsReal(to)) {
    for (Index i = 0; i < n; ++i) wholes[i] = Truncate(reals[i], to);
  } else if (!IsReal(from) && to == kFloat64) {
    (from == kUint64 ? Copy<uint64_t, double> : Copy<int64_t, double>)(wholes, reals, n, 1, 1);
  } else if (!IsReal(from) && IsReal(to)) {
    // Through a double they would be rounded twice.
    (from == kUint64 ? Copy<uint64_t, float> : Copy<int64_t, float>)(wholes, floats, n, 1, 1);
    Copy<float, double>(floats, reals, n);
  }

  if (y_step == 2) __builtin_memset(o.y, 0, 2 * n * ElementBytes(to));
  if (to == kFloat32) return Copy<double, float>(reals, o.y, n, 1, y_step);
  if (to == kFloat64) return Copy<double, double>(reals, o.y, n, 1, y_step);
  if (IsReal(to)) {
    Copy<double, float>(reals, floats, n);
    return (to == kFloat16 ? Copy<float, hwy::float16_t>
                           : Copy<float, hwy::bfloat16_t>)(floats, o.y, n, 1, 1);
  }
  switch (ElementBytes(to)) {
    case 1:
      return Copy<int64_t, uint8_t>(wholes, o.y, n);
    case 2:
      return Copy<int64_t, uint16_t>(wholes, o.y, n);
    case 4:
      return Copy<int64_t, uint32_t>(wholes, o.y, n);
    default:
      return Copy<int64_t, int64_t>(wholes, o.y, n);
  }
}

}  // namespace tfn
