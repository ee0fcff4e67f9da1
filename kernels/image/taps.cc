// Where each resize samples, and with what weights. The arithmetic is in float32, as TensorFlow's
// is, because its rounding decides which pixel is taken.
#include <cfloat>
#include <cmath>
#include <numbers>

#include "commands/image.gen.h"
#include "image/tap.h"

namespace tfn {
namespace {

// The cubic convolution kernel, for a distance of at most 2.
double Cubic(double x, double a) {
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : ((x - 5) * x + 8) * x * a - 4 * a;
}

float Weight(Filter filter, float radius, double x) {
  constexpr double kPi = std::numbers::pi;
  if (x >= radius) return 0;
  switch (filter) {
    case Filter::kBox:
      return x < 0.5 ? 1 : x == 0.5 ? 0.5 : 0;
    case Filter::kTriangle:
      return 1 - x;
    case Filter::kGaussian:
      return std::exp(-2 * x * x);
    case Filter::kKeyscubic:
      return Cubic(x, -0.5);
    case Filter::kMitchellcubic:
      return x < 1 ? (7. / 6 * x - 2) * x * x + 8. / 9
                   : ((-7. / 18 * x + 2) * x - 10. / 3) * x + 16. / 9;
    default:
      if (x <= 1e-3) return 1;
      return radius * std::sin(kPi * x) * std::sin(kPi * x / radius) / (kPi * kPi * x * x);
  }
}

void Normalize(Tap* taps, Index count) {
  float total = 0;
  for (Index i = 0; i < count; i++) total += taps[i].weight;
  const float scale = std::abs(total) >= 1000 * FLT_MIN ? 1 / total : 0;
  for (Index i = 0; i < count; i++) taps[i].weight *= scale;
}

// Returns how many taps it wrote.
Index WriteTaps(const ResizeTapsCommand& c, Index position, Tap* taps) {
  const auto bounded = [&](double index) -> int32_t {
    return index > 0 ? std::min<double>(index, c.in_size - 1) : 0;
  };
  const float corner = position * c.step, middle = (position + 0.5f) * c.step;
  const float at = c.half_pixel ? Fused(position + 0.5f, c.step, -0.5f) : corner,
              below = std::floor(at);
  switch (c.filter) {
    case Filter::kNearest:
      taps[0] = {bounded(c.half_pixel ? middle : c.align_corners ? corner + 0.5 : corner), 1};
      return 1;
    case Filter::kBilinear:
      taps[0] = {bounded(below), 1 - (at - below)};
      taps[1] = {bounded(std::ceil(at)), at - below};
      return 2;
    case Filter::kBicubic: {
      // TensorFlow looks its weights up in a table of this many steps.
      const double fraction = std::rint((at - below) * 1024) / 1024;
      for (int i = 0; i < 4; i++) {
        const double index = double{below} + i - 1;
        const float weight = Cubic(std::abs(fraction + 1 - i), c.half_pixel ? -0.5 : -0.75);
        taps[i] = {bounded(index), c.half_pixel && index != bounded(index) ? 0 : weight};
      }
      if (c.half_pixel) Normalize(taps, 4);
      return 4;
    }
    case Filter::kArea: {
      const float end = (position + 1) * c.step;
      Index count = 0;
      do {
        const float index = below + count;
        const bool ends_here = index + 1 > end;
        const float covered = index < corner ? (ends_here ? c.step : index + 1 - corner)
                                             : (ends_here ? end - index : 1);
        taps[count++] = {bounded(index), covered / c.step};
      } while (below + count < end && count < c.width);
      return count;
    }
    default: {
      const float centre = Fused(position + 0.5f, c.step, c.offset), reach = c.radius * c.stretch;
      const bool is_inside = centre >= 0 && centre <= c.in_size;
      const int32_t first = is_inside ? bounded(std::ceil(centre - reach - 0.5f)) : 0;
      const int32_t last = is_inside ? bounded(std::floor(centre + reach - 0.5f)) : -1;
      const Index count = std::min(c.width, c.in_size - first);
      for (int32_t index = first; index < first + count; index++) {
        const float distance = std::abs((index + 0.5f - centre) * (1 / c.stretch));
        taps[index - first] = {index, index <= last ? Weight(c.filter, c.radius, distance) : 0};
      }
      Normalize(taps, count);
      return count;
    }
  }
}

}  // namespace

TFN_KERNEL(ResizeTaps) {
  for (Index position = 0; position < c.out_size; position++) {
    Tap* taps = context.Get<Tap>(c.taps) + position * c.width;
    for (Index i = WriteTaps(c, position, taps); i < c.width; i++) taps[i] = {-1, 0};
  }
}

}  // namespace tfn
