// Philox 4x32-10 (Salmon et al., 2011), and the distributions that TensorFlow draws from it.
#include "runtime/simd.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "commands/random.gen.h"
#include "hwy/contrib/math/math-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr hn::ScalableTag<uint32_t> du;
using VU = hn::Vec<decltype(du)>;

// One counter gives a block of four words, and each lane works on a block.
constexpr Index kBatchWords = 4 * kLanes;

struct Generator {
  const uint32_t* key;
  const uint64_t* counter;
};

TFN_INLINE void Multiply(VU x, VU& factor, VU& low, VU& high) {
  const hn::Repartition<uint64_t, decltype(du)> wide;
  const auto lower = hn::Mul(hn::PromoteLowerTo(wide, x), hn::PromoteLowerTo(wide, factor));
  const auto upper = hn::Mul(hn::PromoteUpperTo(wide, x), hn::PromoteUpperTo(wide, factor));
  low = hn::ConcatEven(du, hn::BitCast(du, upper), hn::BitCast(du, lower));
  high = hn::ConcatOdd(du, hn::BitCast(du, upper), hn::BitCast(du, lower));
  // This changes nothing, but LLVM multiplies by a constant in full 64 bits, at thrice the cost.
  factor = hn::Shuffle0321(factor);
}

// Writes `count` words, rounded up to whole batches, starting `block` blocks into the stream.
TFN_NOINLINE void Generate(Generator from, uint64_t block, uint32_t* words, Index count) {
  const uint64_t low = from.counter[0] + block, high = from.counter[1] + (low < block);
  const VU start = hn::Set(du, static_cast<uint32_t>(low));
  for (Index i = 0; i < count; i += kBatchWords) {
    VU a = hn::Add(start, hn::Iota(du, i / 4));
    VU carry = hn::VecFromMask(du, hn::Lt(a, start));
    const auto next_word = [&](uint32_t word) HWY_ATTR {
      const VU sum = hn::Sub(hn::Set(du, word), carry);
      carry = hn::IfThenElseZero(hn::Eq(sum, hn::Zero(du)), carry);
      return sum;
    };
    VU b = next_word(low >> 32), c = next_word(high), d = next_word(high >> 32);
    VU key0 = hn::Set(du, from.key[0]), key1 = hn::Set(du, from.key[1]);
    VU factor0 = hn::Set(du, 0xD2511F53), factor1 = hn::Set(du, 0xCD9E8D57);
    for (int round = 0; round < 10; round++) {
      VU low0, high0, low1, high1;
      Multiply(a, factor0, low0, high0);
      Multiply(c, factor1, low1, high1);
      a = hn::Xor3(high1, b, key0), b = low1, c = hn::Xor3(high0, d, key1), d = low0;
      key0 = hn::Add(key0, hn::Set(du, 0x9E3779B9));
      key1 = hn::Add(key1, hn::Set(du, 0xBB67AE85));
    }
    hn::StoreInterleaved4(a, b, c, d, du, words + i);
  }
}

// Reads the stream a word at a time.
class Reader {
 public:
  Reader(Generator from, uint64_t block) : from_(from), block_(block) {}

  TFN_NOINLINE uint32_t Word() {
    if (used_ == kBatchWords) {
      Generate(from_, block_, words_, kBatchWords);
      block_ += kLanes;
      used_ = 0;
    }
    return words_[used_++];
  }

  uint64_t Bits(bool is_wide) {
    const uint64_t low = Word();
    return is_wide ? low | uint64_t{Word()} << 32 : low;
  }

  // In [0, 1): random bits become the mantissa of a number in [1, 2).
  TFN_NOINLINE double Unit() {
    const uint64_t high = 0x3FF00000 | (Word() & 0xFFFFF);
    return std::bit_cast<double>(high << 32 | Word()) - 1;
  }

 private:
  Generator from_;
  uint64_t block_;
  Index used_ = kBatchWords;
  uint32_t words_[kBatchWords];
};

TFN_NOINLINE Generator GeneratorOf(const Stream& c, Context& context) {
  constexpr int32_t kPhilox = 1, kAutomatic = 3;
  const int32_t algorithm = c.algorithm ? *context.Get<int32_t>(c.algorithm) : kPhilox;
  if (algorithm != kPhilox && algorithm != kAutomatic) context.Fail(algorithm, 0);
  return {context.Get<uint32_t>(c.key), context.Get<uint64_t>(c.counter)};
}

using Distribution = RandomFillCommand::Distribution;

// The Box-Muller transform takes the logarithm of no number below this.
constexpr double kLeastUnit = 1e-7;
// Rejection uses an unknown number of words, so each element has this many blocks set aside.
constexpr uint64_t kBlocksPerTruncated = 64;

TFN_INLINE VF UnitFloats(VU words, int mantissa_bits = 23) {
  const VU mantissas = hn::ShiftRight<9>(hn::ShiftLeftSame(words, 32 - mantissa_bits));
  return hn::Sub(hn::BitCast(df, hn::Or(mantissas, hn::Set(du, 0x3F800000))), hn::Set(df, 1));
}

// Turns two vectors of words into as many normal numbers.
TFN_NOINLINE void NormalFloats(const uint32_t* words, float* y) {
  VU first, second;
  hn::LoadInterleaved2(du, words, first, second);
  const VF unit = hn::Max(UnitFloats(first), hn::Set(df, kLeastUnit));
  const VF radius = hn::Sqrt(hn::Mul(hn::Log(df, unit), hn::Set(df, -2)));
  // In doubles, as TensorFlow does: near a zero of the sine, the angle's last bit shows.
  const hn::Repartition<double, DF> dd;
  const hn::Half<DF> dh;
  const VF turns = UnitFloats(second);
  const auto turn = hn::Set(dd, 6.283185307179586);
  const VF angle = hn::Combine(df, hn::DemoteTo(dh, hn::Mul(hn::PromoteUpperTo(dd, turns), turn)),
                               hn::DemoteTo(dh, hn::Mul(hn::PromoteLowerTo(dd, turns), turn)));
  VF sine, cosine;
  hn::SinCos(df, angle, sine, cosine);
  hn::StoreInterleaved2(hn::Mul(sine, radius), hn::Mul(cosine, radius), df, y);
}

void FillFloats(const RandomFillCommand& c, Generator from, float* y, Index begin, Index end) {
  constexpr Index kChunk = 1024;
  uint32_t words[kChunk];
  float values[kChunk];
  const int mantissa_bits = c.mantissa_bits;
  for (Index start = begin; start < end; start += kChunk) {
    const Index count = std::min(kChunk, end - start);
    Generate(from, start / 4, words, count);
    if (c.distribution == Distribution::kNormal) {
      for (Index i = 0; i < count; i += 2 * kLanes) NormalFloats(words + i, values + i);
    } else {
      for (Index i = 0; i < count; i += kLanes) {
        hn::StoreU(UnitFloats(hn::LoadU(du, words + i), mantissa_bits), df, values + i);
      }
    }
    std::memcpy(y + start, values, count * sizeof(float));
  }
}

void FillTruncatedFloats(Generator from, float* y, Index begin, Index end) {
  uint32_t words[kBatchWords];
  float values[2 * kLanes];
  for (Index i = begin; i < end;) {
    const Index group_end = std::min(i + 4, end);
    const uint64_t block = kBlocksPerTruncated * i;
    for (Index used = 0; i < group_end; used++) {
      if (used % kBatchWords == 0) Generate(from, block + used / 4, words, kBatchWords);
      if (used % (2 * kLanes) == 0) NormalFloats(words + used % kBatchWords, values);
      y[i] = values[used % (2 * kLanes)];
      i += std::abs(y[i]) < 2;
    }
  }
}

TFN_COLD void FillDoubles(Distribution distribution, Generator from, double* y, Index begin,
                          Index end) {
  const bool is_truncated = distribution == Distribution::kTruncatedNormal;
  Reader reader(from, begin / 2);
  for (Index i = begin; i < end;) {
    if (distribution == Distribution::kUniform) {
      y[i++] = reader.Unit();
      continue;
    }
    if (is_truncated) reader = Reader(from, kBlocksPerTruncated * i);
    const Index group_end = std::min(i + 2, end);
    while (i < group_end) {
      const double radius = std::sqrt(-2 * std::log(std::max(reader.Unit(), kLeastUnit)));
      const double angle = 2 * std::numbers::pi * reader.Unit();
      for (const double value : {std::sin(angle) * radius, std::cos(angle) * radius}) {
        if (i < group_end && (!is_truncated || std::abs(value) < 2)) y[i++] = value;
      }
    }
  }
}

TFN_COLD void FillIntegers(const RandomFillCommand& c, Context& context, Reader reader, Index begin,
                           Index end) {
  const auto bound = [&](In input) -> int64_t {
    return c.is_wide ? *context.Get<int64_t>(input) : *context.Get<int32_t>(input);
  };
  const int64_t low = c.low ? bound(c.low) : 0;
  if (c.high && bound(c.high) <= low) return context.Fail(low, 1);
  const uint64_t range = c.high ? bound(c.high) - low : 0;
  for (Index i = begin; i < end; i++) {
    uint64_t bits = reader.Bits(c.is_wide);
    if (range) bits = low + bits % range;
    if (c.is_wide) {
      context.Get<uint64_t>(c.y)[i] = bits;
    } else {
      context.Get<uint32_t>(c.y)[i] = bits;
    }
  }
}

}  // namespace

TFN_KERNEL(PhiloxSeed) {
  static constexpr uint32_t kScramblingKey[] = {0x3EC8F720, 0x02461E29};
  uint64_t seed[2];
  for (int i = 0; i < 2; i++) {
    seed[i] = c.dtype == DType::kInt32    ? int64_t{context.Get<int32_t>(c.seed)[i]}
              : c.dtype == DType::kUint32 ? int64_t{context.Get<uint32_t>(c.seed)[i]}
                                          : context.Get<int64_t>(c.seed)[i];
  }
  Reader reader({kScramblingKey, seed}, 0);
  *context.Get<uint64_t>(c.key) = reader.Bits(true);
  context.Get<uint64_t>(c.counter)[0] = 0;
  context.Get<uint64_t>(c.counter)[1] = reader.Bits(true);
}

TFN_KERNEL(RandomFill) {
  const Generator from = GeneratorOf(c, context);
  const Index per_block = c.is_wide ? 2 : 4;
  const float cost = c.distribution == Distribution::kUniform ? 20 : 100;
  context.ParallelFor(CeilDiv(c.count, per_block), cost, [&](Index first, Index last) HWY_ATTR {
    const Index begin = first * per_block, end = std::min<Index>(last * per_block, c.count);
    if (c.distribution <= Distribution::kRange) {
      FillIntegers(c, context, Reader(from, first), begin, end);
    } else if (c.is_wide) {
      FillDoubles(c.distribution, from, context.Get<double>(c.y), begin, end);
    } else if (c.distribution == Distribution::kTruncatedNormal) {
      FillTruncatedFloats(from, context.Get<float>(c.y), begin, end);
    } else {
      FillFloats(c, from, context.Get<float>(c.y), begin, end);
    }
  });
}

TFN_KERNEL(RandomPermutation) {
  Reader reader(GeneratorOf(c, context), 0);
  int32_t* y = context.Get<int32_t>(c.y);
  for (Index i = 0; i < c.count; i++) y[i] = i;
  for (Index i = 0; i + 1 < c.count; i++) {
    std::swap(y[i], y[i + reader.Word() % static_cast<uint32_t>(c.count - i)]);
  }
}

TFN_KERNEL(RandomClasses) {
  const Generator from = GeneratorOf(c, context);
  context.ParallelFor(c.rows, 50.f * (c.classes + c.samples), [&](Index begin, Index end) HWY_ATTR {
    // A sample takes half a block.
    Reader reader(from, begin * c.samples / 2);
    if (begin * c.samples % 2) reader.Bits(true);
    for (Index row = begin; row < end; row++) {
      const double* logits = context.Get<double>(c.logits) + row * c.classes;
      double* totals = context.Get<double>(c.totals) + row * c.classes;
      double largest = -INFINITY, total = 0;
      for (Index i = 0; i < c.classes; i++) {
        if (std::isfinite(logits[i])) largest = std::max(largest, logits[i]);
      }
      for (Index i = 0; i < c.classes; i++) {
        if (std::isfinite(logits[i])) total += std::exp(logits[i] - largest);
        totals[i] = total;
      }
      for (Index i = 0; i < c.samples; i++) {
        context.Get<int32_t>(c.y)[row * c.samples + i] =
            std::upper_bound(totals, totals + c.classes, reader.Unit() * total) - totals;
      }
    }
  });
}

TFN_SIMD_END
