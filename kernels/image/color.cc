#include <cmath>

#include "commands/image.gen.h"

namespace tfn {
namespace {

using Change = RecolorCommand::Change;

TFN_INLINE void Recolor(Change change, double amount, double pixel[3]) {
  double hue = pixel[0], saturation = pixel[1], value = pixel[2], chroma = 0;
  if (change != Change::kToRgb) {
    const double red = pixel[0], green = pixel[1], blue = pixel[2];
    value = std::max(red, std::max(green, blue));
    chroma = value - std::min(red, std::min(green, blue));
    const double sixths = red == value     ? (green - blue) / chroma
                          : green == value ? (blue - red) / chroma + 2
                                           : (red - green) / chroma + 4;
    hue = chroma > 0 ? sixths / 6 : 0;
    if (change == Change::kHue) hue += amount;
    hue -= std::floor(hue);
    saturation = value > 0 ? chroma / value : 0;
    if (change == Change::kToHsv) {
      pixel[0] = hue, pixel[1] = saturation, pixel[2] = value;
      return;
    }
    if (change == Change::kSaturation) chroma = std::clamp(saturation * amount, 0., 1.) * value;
  }
  const auto channel = [&](double share) {
    share = std::clamp(share, 0., 1.);
    // TensorFlow's form, which keeps an infinite value.
    if (change == Change::kToRgb) return (1 - saturation + saturation * share) * value;
    return value - chroma * (1 - share);
  };
  pixel[0] = channel(std::abs(6 * hue - 3) - 1);
  pixel[1] = channel(2 - std::abs(6 * hue - 2));
  pixel[2] = channel(2 - std::abs(6 * hue - 4));
}

}  // namespace

TFN_KERNEL(Recolor) {
  const double amount = c.amount ? *context.Get<float>(c.amount) : 0;
  context.ParallelFor(c.pixels, 40, [&](Index begin, Index end) {
    const void* x = context.Get(c.x);
    void* y = context.Get(c.y);
    for (Index at = 3 * begin; at < 3 * end; at += 3) {
      double pixel[3];
      TFN_UNROLL
      for (int i = 0; i < 3; i++) {
        pixel[i] = c.is_wide ? static_cast<const double*>(x)[at + i]
                             : static_cast<const float*>(x)[at + i];
      }
      Recolor(c.change, amount, pixel);
      TFN_UNROLL
      for (int i = 0; i < 3; i++) {
        if (c.is_wide) {
          static_cast<double*>(y)[at + i] = pixel[i];
        } else {
          static_cast<float*>(y)[at + i] = pixel[i];
        }
      }
    }
  });
}

}  // namespace tfn
