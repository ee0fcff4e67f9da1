// Vectors run along a pixel's channels. With few channels a store spills into the next pixels,
// which are written afterwards, so only the end of a row needs a partial one.
#if defined(TFN_IMAGE_PIXELS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TFN_IMAGE_PIXELS_INL_H_
#undef TFN_IMAGE_PIXELS_INL_H_
#else
#define TFN_IMAGE_PIXELS_INL_H_
#endif

TFN_SIMD_BEGIN

TFN_INLINE VF LoadChannels(const float* from) { return hn::LoadU(df, from); }

TFN_INLINE VF LoadChannels(const uint8_t* from) {
  const hn::Rebind<uint8_t, DF> bytes;
  return hn::ConvertTo(df, hn::PromoteTo(hn::RebindToSigned<DF>(), hn::LoadU(bytes, from)));
}

TFN_INLINE void StoreChannels(VF value, float* to, const float* row_end) {
  if (HWY_LIKELY(row_end - to >= kLanes)) return hn::StoreU(value, df, to);
  float lanes[kLanes];
  hn::StoreU(value, df, lanes);
  for (const float* lane = lanes; to < row_end;) *to++ = *lane++;
}

TFN_INLINE VF Lerp(VF from, VF to, VF fraction) {
  return hn::MulAdd(hn::Sub(to, from), fraction, from);
}

// `left` and `right` are offsets into both rows.
template <typename T>
TFN_INLINE void BlendPixel(const T* top, const T* bottom, Index left, Index right, VF across,
                           VF down, Index channels, float* to, const float* row_end) {
  Index i = 0;
  do {
    const VF upper = Lerp(LoadChannels(top + left + i), LoadChannels(top + right + i), across);
    const VF lower =
        Lerp(LoadChannels(bottom + left + i), LoadChannels(bottom + right + i), across);
    StoreChannels(Lerp(upper, lower, down), to + i, row_end);
  } while ((i += kLanes) < channels);
}

TFN_INLINE void CopyPixel(const uint8_t* from, Index bytes, uint8_t* to, const uint8_t* row_end) {
  const hn::ScalableTag<uint8_t> d;
  constexpr Index kBytes = 4 * kLanes;
  Index i = 0;
  for (; i < bytes && row_end - to - i >= kBytes; i += kBytes) {
    hn::StoreU(hn::LoadU(d, from + i), d, to + i);
  }
  // Volatile keeps these few bytes from becoming a call to memcpy.
  for (; i < bytes; i++) static_cast<volatile uint8_t*>(to)[i] = from[i];
}

TFN_SIMD_END

#endif
