// Non-maximum suppression, hard and soft.
#include <cmath>

#include "commands/image.gen.h"

namespace tfn {
namespace {

struct Candidate {
  float score;
  int32_t index;
  // How many of the kept boxes its score already takes account of.
  int32_t compared;

  // The best comes first, and of equals the earliest.
  bool Beats(const Candidate& other) const {
    return score > other.score || (score == other.score && index < other.index);
  }
};

// A heap, because most calls need only the first few of many candidates.
class Queue {
 public:
  Queue(Candidate* items, Index size) : items_(items), size_(size) {
    for (Index at = size / 2; at-- > 0;) Sink(at);
  }
  bool empty() const { return size_ == 0; }
  Candidate& best() { return items_[0]; }
  void Pop() {
    best() = items_[--size_];
    Sink(0);
  }
  TFN_NOINLINE void Sink(Index at) {
    const Candidate item = items_[at];
    for (Index child; (child = 2 * at + 1) < size_; at = child) {
      child += child + 1 < size_ && items_[child + 1].Beats(items_[child]);
      if (!items_[child].Beats(item)) break;
      items_[at] = items_[child];
    }
    items_[at] = item;
  }

 private:
  Candidate* items_;
  Index size_;
};

// Either corner of a box may come first.
TFN_INLINE float IntersectionOverUnion(const float* a, const float* b) {
  float shared = 1, area_a = 1, area_b = 1;
  TFN_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    const float low_a = std::min(a[axis], a[axis + 2]), high_a = std::max(a[axis], a[axis + 2]);
    const float low_b = std::min(b[axis], b[axis + 2]), high_b = std::max(b[axis], b[axis + 2]);
    shared *= std::max(std::min(high_a, high_b) - std::max(low_a, low_b), 0.f);
    area_a *= high_a - low_a;
    area_b *= high_b - low_b;
  }
  return area_a <= 0 || area_b <= 0 ? 0 : shared / (area_a + area_b - shared);
}

struct Boxes {
  const float* corners;
  Index corner_stride;
  const float* scores;
  Index score_stride;
};

// Writes the kept boxes' indices, and returns how many. Their scores are `kept_stride` apart.
TFN_NOINLINE Index Select(const Suppression& c, Context& context, const Boxes& boxes, float sigma,
                          int32_t* kept, float* kept_scores, Index kept_stride) {
  const float most_overlap = *context.Get<float>(c.iou_threshold);
  const float least_score = *context.Get<float>(c.score_threshold);
  if (!(most_overlap >= 0 && most_overlap <= 1)) context.Fail(0, 0);
  if (!(sigma >= 0)) context.Fail(0, 1);
  Candidate* candidates = context.Get<Candidate>(c.candidates);
  Index size = 0;
  for (int32_t i = 0; i < c.count; i++) {
    const float score = boxes.scores[i * boxes.score_stride];
    if (score > least_score) candidates[size++] = {score, i, 0};
  }
  Index count = 0;
  for (Queue queue(candidates, size); count < c.limit && !queue.empty();) {
    Candidate& next = queue.best();
    const float* box = boxes.corners + next.index * boxes.corner_stride;
    float score = next.score;
    for (Index i = count; i-- > next.compared && score > least_score;) {
      const float overlap =
          IntersectionOverUnion(box, boxes.corners + kept[i] * boxes.corner_stride);
      if (sigma > 0) {
        if (overlap != 0)
          score *= static_cast<float>(std::exp(double{-0.5f / sigma * overlap * overlap}));
      } else if (overlap > most_overlap) {
        score = NAN;
      }
    }
    if (score == next.score) {
      kept_scores[count * kept_stride] = score;
      kept[count++] = next.index;
      queue.Pop();
    } else if (score > least_score) {
      next.score = score;
      next.compared = count;
      queue.Sink(0);
    } else {
      queue.Pop();
    }
  }
  return count;
}

}  // namespace

TFN_KERNEL(Suppress) {
  int32_t* indices = context.Get<int32_t>(c.kept_indices);
  float* scores = context.Get<float>(c.kept_scores);
  for (Index i = 0; i < c.limit; i++) indices[i] = scores[i] = 0;
  const Boxes boxes = {context.Get<float>(c.boxes), 4, context.Get<float>(c.scores), 1};
  const float sigma = c.sigma ? *context.Get<float>(c.sigma) : 0;
  *context.Get<int32_t>(c.kept_count) = Select(c, context, boxes, sigma, indices, scores, 1);
}

TFN_KERNEL(SuppressClasses) {
  // Here a candidate's `index` is its place among the survivors, and `compared` is its box.
  Candidate* survivors = context.Get<Candidate>(c.candidates) + c.count;
  int32_t* indices = context.Get<int32_t>(c.indices);
  const Index stride = 4 * c.boxes_per_anchor;
  for (Index image = 0; image < c.images; image++) {
    const float* corners = context.Get<float>(c.boxes) + image * c.count * stride;
    const float* scores = context.Get<float>(c.scores) + image * c.count * c.classes;
    const auto corners_of = [&](Index label) { return corners + (stride > 4 ? 4 * label : 0); };
    Index size = 0;
    for (Index label = 0; label < c.classes; label++) {
      const Boxes boxes = {corners_of(label), stride, scores + label, c.classes};
      const Index count = Select(c, context, boxes, 0, indices, &survivors[size].score, 3);
      for (Index i = 0; i < count; i++, size++) {
        survivors[size].index = label * c.limit + i;
        survivors[size].compared = indices[i];
      }
    }
    context.Get<int32_t>(c.kept_count)[image] = std::min<Index>(size, c.total);
    Queue queue(survivors, size);
    for (Index at = image * c.total; at < (image + 1) * c.total; at++) {
      const bool is_padding = queue.empty();
      const Index label = is_padding ? 0 : queue.best().index / c.limit;
      context.Get<float>(c.kept_scores)[at] = is_padding ? 0 : queue.best().score;
      context.Get<float>(c.kept_classes)[at] = label;
      for (Index i = 0; i < 4; i++) {
        const float edge = is_padding ? 0 : corners_of(label)[queue.best().compared * stride + i];
        context.Get<float>(c.kept_boxes)[4 * at + i] = c.clips ? std::clamp(edge, 0.f, 1.f) : edge;
      }
      if (!is_padding) queue.Pop();
    }
  }
}

}  // namespace tfn
