// Philox 4x32-10 (Salmon et al., 2011), and the distributions that TensorFlow draws from it.
#include "runtime/simd.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "commands/random.gen.h"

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

TFN_INLINE void Multiply(VU x, uint32_t factor, VU& low, VU& high) {
  const hn::Repartition<uint64_t, decltype(du)> wide;
  const auto by = hn::Set(wide, factor);
  const VU lower = hn::BitCast(du, hn::Mul(hn::PromoteLowerTo(wide, x), by));
  const VU upper = hn::BitCast(du, hn::Mul(hn::PromoteUpperTo(wide, x), by));
  low = hn::ConcatEven(du, upper, lower);
  high = hn::ConcatOdd(du, upper, lower);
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
    HWY_UNROLL(2)
    for (int round = 0; round < 10; round++) {
      VU low0, high0, low1, high1;
      Multiply(a, 0xD2511F53, low0, high0);
      Multiply(c, 0xCD9E8D57, low1, high1);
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
  TFN_NOINLINE double Unit(bool is_wide) {
    if (!is_wide) return std::bit_cast<float>(0x3F800000 | (Word() & 0x7FFFFF)) - 1;
    const uint64_t high = 0x3FF00000 | (Word() & 0xFFFFF);
    return std::bit_cast<double>(high << 32 | Word()) - 1;
  }

  // The Box-Muller transform, rounding where TensorFlow's float32 version does.
  void NormalPair(bool is_wide, double pair[2]) {
    const auto round = [&](double x) -> double { return is_wide ? x : static_cast<float>(x); };
    const double unit = std::max(Unit(is_wide), round(1e-7));
    const double radius = round(std::sqrt(-2 * round(std::log(unit))));
    const double angle = round(2 * std::numbers::pi * Unit(is_wide));
    pair[0] = round(round(std::sin(angle)) * radius);
    pair[1] = round(round(std::cos(angle)) * radius);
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

void FillUniformFloats(Generator from, int mantissa_bits, float* y, Index begin, Index end) {
  constexpr Index kChunk = 1024;
  uint32_t words[kChunk];
  for (Index start = begin; start < end; start += kChunk) {
    const Index count = std::min(kChunk, end - start);
    Generate(from, start / 4, words, count);
    for (Index i = 0; i < count; i += kLanes) {
      const VU top = hn::ShiftLeftSame(hn::LoadU(du, words + i), 32 - mantissa_bits);
      const VU bits = hn::Or(hn::ShiftRight<9>(top), hn::Set(du, 0x3F800000));
      hn::StoreN(hn::Sub(hn::BitCast(df, bits), hn::Set(df, 1)), df, y + start + i, count - i);
    }
  }
}

using Distribution = RandomFillCommand::Distribution;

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
  const bool is_uniform = c.distribution == Distribution::kUniform;
  const bool is_truncated = c.distribution == Distribution::kTruncatedNormal;
  ParallelFor(
      CeilDiv(c.count, per_block), is_uniform ? 25 : 300, [&](Index first, Index last) HWY_ATTR {
        const Index begin = first * per_block, end = std::min<Index>(last * per_block, c.count);
        if (is_uniform && !c.is_wide) {
          return FillUniformFloats(from, c.mantissa_bits, context.Get<float>(c.y), begin, end);
        }
        Reader reader(from, first);
        if (c.distribution <= Distribution::kRange)
          return FillIntegers(c, context, reader, begin, end);
        Index i = begin;
        const auto put = [&](double value) {
          if (c.is_wide) {
            context.Get<double>(c.y)[i++] = value;
          } else {
            context.Get<float>(c.y)[i++] = value;
          }
        };
        while (is_uniform && i < end) put(reader.Unit(true));
        while (i < end) {
          // Rejection uses an unknown number of words, so each element has 256 set aside.
          if (is_truncated) reader = Reader(from, uint64_t{64} * i);
          const Index group_end = std::min(i + per_block, end);
          while (i < group_end) {
            double pair[2];
            reader.NormalPair(c.is_wide, pair);
            for (const double value : pair) {
              if (i < group_end && (!is_truncated || std::abs(value) < 2)) put(value);
            }
          }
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
  ParallelFor(c.rows, 50.f * (c.classes + c.samples), [&](Index begin, Index end) HWY_ATTR {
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
            std::upper_bound(totals, totals + c.classes, reader.Unit(true) * total) - totals;
      }
    }
  });
}

TFN_SIMD_END
