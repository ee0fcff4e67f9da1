// Sampling at places that the data decides. Every comparison is written so that NaN falls outside.
#include "runtime/simd.h"

#include <cmath>
#include <cstring>

#include "commands/image.gen.h"
#include "image/pixels-inl.h"
#include "image/tap.h"

TFN_SIMD_BEGIN
namespace {

// A place between two pixels along one axis.
struct Sample {
  bool is_inside;
  Index low, high;
  float fraction;
};

// One axis of one box.
class Span {
 public:
  TFN_COLD Span(const CropAndResizeCommand& c, const float* box, Index in_size, Index out_size)
      : last_(in_size - 1), is_single_(out_size == 1), is_nearest_(c.is_nearest) {
    const float length = box[2] - box[0];
    start_ = is_single_ ? 0.5f * (box[0] + box[2]) : box[0];
    ratio_ = is_single_ ? 0 : last_ / (out_size - 1);
    // TensorFlow's two ways of rounding, which decide whether an edge sample is inside.
    const bool by_ratio = is_single_ || c.result == CropAndResizeCommand::Result::kBoxesGradient;
    step_ = by_ratio ? length * ratio_ : length * last_ / (out_size - 1);
  }

  TFN_INLINE Sample At(Index position) const {
    const float at = Fused(start_, last_, position * step_);
    if (!(at >= 0 && at <= last_)) return {};
    const Index low = at;
    const float fraction = at - low;
    if (is_nearest_) return {true, low + (fraction >= 0.5f), low + (fraction >= 0.5f), 0};
    return {true, low, low + (fraction > 0), fraction};
  }

  // Shares the gradient of a sample's place between the box's two edges.
  void AddGradient(Index position, float gradient, float* box) const {
    const float along = is_single_ ? 0.5f * last_ : position * ratio_;
    box[0] += gradient * (last_ - along);
    box[2] += gradient * along;
  }

 private:
  float last_, start_, ratio_, step_;
  bool is_single_, is_nearest_;
};

void CropRow(const CropAndResizeCommand& c, Context& context, Index row) {
  const Index box = row / c.out_h, channels = c.channels, stride = c.in_w * channels;
  const float* edges = context.Get<float>(c.boxes) + 4 * box;
  const Sample y = Span(c, edges, c.in_h, c.out_h).At(row % c.out_h);
  const Span columns(c, edges + 1, c.in_w, c.out_w);
  const float* image =
      context.Get<float>(c.x) + context.Get<int32_t>(c.indices)[box] * c.in_h * stride;
  const float *top = image + y.low * stride, *bottom = image + y.high * stride;
  float* to = context.Get<float>(c.y) + row * c.out_w * channels;
  const float* end = to + c.out_w * channels;
  for (Index column = 0; to < end; column++, to += channels) {
    const Sample x = columns.At(column);
    const bool is_inside = x.is_inside && y.is_inside;
    if (is_inside && !c.is_nearest) {
      BlendPixel(top, bottom, x.low * channels, x.high * channels, hn::Set(df, x.fraction),
                 hn::Set(df, y.fraction), channels, to, end);
      continue;
    }
    for (Index i = 0; i < channels; i += kLanes) {
      const VF value = is_inside ? LoadChannels(top + x.low * channels + i) : hn::Set(df, c.fill);
      StoreChannels(value, to + i, end);
    }
  }
}

TFN_COLD void AddBoxGradients(const CropAndResizeCommand& c, Context& context, Index box) {
  const Index channels = c.channels, image = context.Get<int32_t>(c.indices)[box];
  const float* edges = context.Get<float>(c.boxes) + 4 * box;
  const Span rows(c, edges, c.in_h, c.out_h), columns(c, edges + 1, c.in_w, c.out_w);
  const float* grads = context.Get<float>(c.grads) + box * c.out_h * c.out_w * channels;
  for (Index place = 0; place < c.out_h * c.out_w; place++, grads += channels) {
    const Index row = place / c.out_w, column = place % c.out_w;
    const Sample y = rows.At(row), x = columns.At(column);
    if (!x.is_inside || !y.is_inside) continue;
    for (int corner = 0; corner < (c.is_nearest ? 1 : 4); corner++) {
      const bool is_below = corner & 2, is_right = corner & 1;
      const float down = is_below ? y.fraction : 1 - y.fraction;
      const float across = is_right ? x.fraction : 1 - x.fraction;
      const Index at = channels * ((image * c.in_h + (is_below ? y.high : y.low)) * c.in_w +
                                   (is_right ? x.high : x.low));
      float product = 0;
      for (Index i = 0; i < channels; i++) {
        if (c.result == CropAndResizeCommand::Result::kBoxesGradient) {
          product += grads[i] * context.Get<float>(c.x)[at + i];
        } else if (c.is_wide) {
          context.Get<double>(c.y)[at + i] += grads[i] * down * across;
        } else {
          context.Get<float>(c.y)[at + i] += grads[i] * down * across;
        }
      }
      if (c.result != CropAndResizeCommand::Result::kBoxesGradient) continue;
      float* sums = context.Get<float>(c.y) + 4 * box;
      rows.AddGradient(row, product * (is_below ? across : -across), sums);
      columns.AddGradient(column, product * (is_right ? down : -down), sums + 1);
    }
  }
}

// Brings a coordinate that lies outside [0, size - 1] back in.
TFN_COLD float Fold(ProjectCommand::Edge edge, float at, float size) {
  if (edge == ProjectCommand::Edge::kReflect) {
    const float period = 2 * size;
    at -= period * std::trunc(at / period);
    at = at < -size ? at + period : at < 0 ? -at - 1 : at >= size ? period - at - 1 : at;
  } else if (edge == ProjectCommand::Edge::kWrap) {
    at -= size * (std::trunc(at / (size - 1)) - (at < 0));
  }
  return at > 0 ? std::min(at, size - 1) : 0;
}

void ProjectRow(const ProjectCommand& c, Context& context, Index row) {
  const Index channels = c.channels, bytes = channels * c.element_bytes, y = row % c.out_h;
  const float* t = context.Get<float>(c.transforms) + row / c.out_h * c.transform_stride;
  const uint8_t* image = context.Get(c.x) + row / c.out_h * c.in_h * c.in_w * bytes;
  uint8_t* to = context.Get(c.y) + row * c.out_w * bytes;
  const uint8_t* end = to + c.out_w * bytes;
  const float height = c.in_h, width = c.in_w;
  const bool is_affine = t[6] == 0 && t[7] == 0;
  const auto fold = [&](float at, float size) {
    const bool stays = c.edge == ProjectCommand::Edge::kConstant || (at >= 0 && at <= size - 1);
    return stays ? at : Fold(c.edge, at, size);
  };
  const auto pixel_at = [&](float down, float across) -> const uint8_t* {
    if (!(down >= 0 && down < height && across >= 0 && across < width)) return nullptr;
    return image + (static_cast<Index>(down) * c.in_w + static_cast<Index>(across)) * bytes;
  };
  for (Index x = 0; to < end; x++, to += bytes) {
    const float depth = is_affine ? 1 : Fused(t[6], x, t[7] * y) + 1;
    const auto place = [&](const float* row, float size) {
      const float at = Fused(row[0], x, row[1] * y) + row[2];
      return fold(is_affine ? at : at / depth, size);
    };
    const float across = place(t, width), down = place(t + 3, height);
    if (c.is_nearest || depth == 0) {
      const auto round = [](double at) -> float { return std::trunc(at + std::copysign(0.5, at)); };
      if (const uint8_t* pixel = depth == 0 ? nullptr : pixel_at(round(down), round(across))) {
        CopyPixel(pixel, bytes, to, end);
      } else {
        for (Index i = 0; i < bytes; i++) to[i] = context.Get(c.fill)[i & (c.element_bytes - 1)];
      }
      continue;
    }
    const float top = std::floor(down), left = std::floor(across);
    const uint8_t* corners[] = {pixel_at(top, left), pixel_at(top, left + 1),
                                pixel_at(top + 1, left), pixel_at(top + 1, left + 1)};
    // Rounded as TensorFlow rounds, because an integer result is truncated.
    const auto blend = [&](float a, float b) {
      return Fused(across - left, b, (left + 1 - across) * a);
    };
    for (Index i = 0; i < channels; i++) {
      const auto read = [&](int corner) {
        return corners[corner] ? reinterpret_cast<const float*>(corners[corner])[i]
                               : *context.Get<float>(c.fill);
      };
      const float upper = blend(read(0), read(1)), lower = blend(read(2), read(3));
      reinterpret_cast<float*>(to)[i] = Fused(top + 1 - down, upper, (down - top) * lower);
    }
  }
}

}  // namespace

TFN_KERNEL(CropAndResize) {
  using Result = CropAndResizeCommand::Result;
  for (Index i = 0; i < c.count; i++) {
    const int32_t image = context.Get<int32_t>(c.indices)[i];
    if (image < 0 || image >= c.images) return context.Fail(image, i);
  }
  if (c.result == Result::kCrops) {
    for (Index i = 0; i < 4 * c.count; i++) {
      if (!std::isfinite(context.Get<float>(c.boxes)[i])) return context.Fail(0, -1);
    }
    const float cost = c.out_w * (10.f + c.channels);
    return context.ParallelFor(c.count * c.out_h, cost, [&](Index begin, Index end) HWY_ATTR {
      for (Index row = begin; row < end; row++) CropRow(c, context, row);
    });
  }
  const size_t size =
      c.result == Result::kBoxesGradient ? 4 * c.count : c.images * c.in_h * c.in_w * c.channels;
  std::memset(context.Get(c.y), 0, size * (c.is_wide ? 8 : 4));
  for (Index box = 0; box < c.count; box++) AddBoxGradients(c, context, box);
}

TFN_KERNEL(Project) {
  context.ParallelFor(c.images * c.out_h, c.out_w * (40.f + c.channels),
                      [&](Index begin, Index end) HWY_ATTR {
                        for (Index row = begin; row < end; row++) ProjectRow(c, context, row);
                      });
}

TFN_SIMD_END
