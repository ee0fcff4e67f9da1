// Runs an elementwise program a block at a time, so that its temporaries never leave the cache.
#include "runtime/simd.h"

#include "elementwise/vector-steps-inl.h"

TFN_SIMD_BEGIN
namespace {

constexpr hn::Full128<uint8_t> bytes16;
constexpr Index kMaxAxes = 32;
constexpr Index kLongBlock = 384;
// Room for a gather to overshoot. It also keeps registers out of each other's cache sets.
constexpr Index kRegisterGap = 64;

struct Axis {
  int32_t size, stride;
};

// See `walks` in commands/elementwise.ts.
struct Walk {
  int32_t bytes, is_uniform, period, rank;
  const Axis* axes() const { return reinterpret_cast<const Axis*>(this + 1); }
  const Walk* next() const { return reinterpret_cast<const Walk*>(axes() + rank); }
};

struct Instruction {
  Step step;
  DType dtype;
  int32_t y, a, b, c, uniform;
};

// Returns `count` elements of a broadcast input from `start` on: where they lie if they are
// together, and otherwise gathered into `scratch`.
TFN_NOINLINE const uint8_t* Read(const uint8_t* x, const Walk& walk, Index start, Index count,
                                 uint8_t* scratch) {
  const Axis* axes = walk.axes();
  const Index bytes = walk.bytes, rank = walk.rank;
  Index place[kMaxAxes], row = 0;
  for (Index axis = 0; axis < rank; ++axis) {
    const Index rest = start < axes[axis].size ? 0 : start / axes[axis].size;
    place[axis] = start - rest * axes[axis].size;
    start = rest;
    if (axis > 0) row += place[axis] * axes[axis].stride;
  }
  const auto [width, moves] = axes[0];
  Index column = place[0];
  if (moves && column + count <= width) return x + (row + column) * bytes;

  const auto repeat = hn::And(hn::Iota(bytes16, 0), hn::Set(bytes16, bytes - 1));
  for (uint8_t* to = scratch;; column = 0) {
    const Index run = std::min(count, width - column), run_bytes = run * bytes;
    if (moves) {
      const uint8_t* from = x + (row + column) * bytes;
      for (Index i = 0; i < run_bytes; i += 16) {
        hn::StoreU(hn::LoadU(bytes16, from + i), bytes16, to + i);
      }
    } else {
      const auto copies = hn::TableLookupBytes(hn::LoadU(bytes16, x + row * bytes), repeat);
      for (Index i = 0; i < run_bytes; i += 32) {
        hn::StoreU(copies, bytes16, to + i);
        hn::StoreU(copies, bytes16, to + i + 16);
      }
    }
    to += run_bytes;
    if ((count -= run) == 0) return scratch;
    for (Index axis = 1;; ++axis) {
      row += axes[axis].stride;
      if (++place[axis] < axes[axis].size) break;
      row -= place[axis] * axes[axis].stride;
      place[axis] = 0;
    }
  }
}

TFN_INLINE void CopyExactly(const uint8_t* from, uint8_t* to, Index bytes) {
  Index i = 0;
  for (; i + 16 <= bytes; i += 16) hn::StoreU(hn::LoadU(bytes16, from + i), bytes16, to + i);
#ifdef __clang__
#pragma clang loop vectorize(disable)
#endif
  for (; i < bytes; ++i) to[i] = from[i];
}

TFN_INLINE bool Execute(const Instruction& in, const uint8_t* const* registers, Index count) {
  Operands o{const_cast<uint8_t*>(registers[in.y]),
             registers[in.a],
             registers[in.b],
             nullptr,
             count,
             in.uniform};
  if (in.step == Step::kCast) {
    const auto from = static_cast<DType>(in.c);
    if (!RunVectorCast(from, in.dtype, o)) Convert(from, in.dtype, o);
    return true;
  }
  o.c = registers[in.c];
  if (RunArithmetic(in.step, in.dtype, o)) return true;
  switch (in.dtype) {
    case DType::kFloat32:
      return RunFloatFunction(in.step, o) || RunRealStep(in.step, in.dtype, o);
    case DType::kFloat64:
      return RunRealStep(in.step, in.dtype, o);
    case DType::kComplex128:
      return RunComplexStep(in.step, o), true;
    default:
      return RunIntegerStep(in.step, in.dtype, o);
  }
}

class Machine {
 public:
  Machine(const ElementwiseCommand& c, Context& context) : c_(c), context_(context) {
    const Index used = c.registers;
    for (Index i = 0; i < used; ++i) registers_[i] = Scratch(i), held_[i].count = 0;
  }

  // A ragged block goes to the output by way of a register, since steps write whole groups.
  // Not inlined, so that V8 swaps in optimised code while a long first run is under way.
  TFN_NOINLINE void RunBlock(Index start, Index count, bool is_ragged) {
    const Index inputs = c_.inputs.size(), outputs = c_.outputs.size();
    const Walk* walk = reinterpret_cast<const Walk*>(c_.walks.data());
    for (Index i = 0; i < inputs; ++i, walk = walk->next()) Load(i, *walk, start, count);

    for (Index i = 0; i < outputs; ++i) {
      registers_[inputs + i] = is_ragged ? Scratch(inputs + i) : Output(i, start);
    }
    const auto* end = reinterpret_cast<const Instruction*>(c_.steps.end());
    for (auto* in = reinterpret_cast<const Instruction*>(c_.steps.data()); in < end; ++in) {
      if (!Execute(*in, registers_, count)) context_.Fail(0, 0);
    }
    for (Index i = 0; is_ragged && i < outputs; ++i) {
      CopyExactly(registers_[inputs + i], Output(i, start), count * c_.output_bytes[i]);
    }
  }

 private:
  uint8_t* Scratch(Index i) { return memory_ + i * (c_.register_bytes + kRegisterGap); }

  uint8_t* Output(Index i, Index start) const {
    return context_.Get(c_.outputs[i]) + start * c_.output_bytes[i];
  }

  TFN_INLINE void Load(Index i, const Walk& walk, Index start, Index count) {
    const uint8_t* x = context_.Get(c_.inputs[i]);
    if (walk.rank == 1 && walk.axes()[0].stride == 1) {
      registers_[i] = x + start * walk.bytes;
      return;
    }
    if (walk.is_uniform) {
      count = std::min<Index>(count, kStepGroup);
      // A column gives a new value for each row, so it is worth a way without `Read`'s divisions.
      if (walk.rank == 2) {
        const VF value =
            hn::Set(df, reinterpret_cast<const float*>(x)[start / walk.axes()[0].size]);
        float* group = reinterpret_cast<float*>(Scratch(i));
        TFN_UNROLL for (Index j = 0; j < kStepGroup; j += kLanes) hn::StoreU(value, df, group + j);
        return;
      }
    }
    // A scalar or a bias is the same in block after block.
    const Index phase = walk.period == 1 ? 0 : start % walk.period;
    if (count <= held_[i].count && phase == held_[i].phase) return;
    held_[i] = {phase, count};
    registers_[i] = Read(x, walk, phase, count, Scratch(i));
  }

  const ElementwiseCommand& c_;
  Context& context_;
  const uint8_t* registers_[kMaxRegisters];
  struct {
    Index phase, count;
  } held_[kMaxRegisters];
  alignas(64) uint8_t memory_[kMaxRegisters * (kStepGroup * sizeof(Complex) + kRegisterGap)];
  static_assert(sizeof(memory_) >= kBlockBytes + kMaxRegisters * kRegisterGap);
};

}  // namespace

TFN_KERNEL(Elementwise) {
  const Index block = c.block, per_span = c.span <= block ? 1 : (c.span - 1) / block + 1;
  context.ParallelFor(c.spans * per_span, c.cost * std::min<Index>(block, c.span),
                      [&](Index begin, Index end) HWY_ATTR {
                        Machine machine(c, context);
                        Index span = begin == 0 ? 0 : begin / per_span,
                              nth = begin - span * per_span;
                        const Index limit = end / per_span * c.span + end % per_span * block;
                        for (Index left = end - begin, taken; left > 0; left -= taken) {
                          taken = std::min<Index>(std::min(left, per_span - nth), c.blocks_at_once);
                          const Index start = span * c.span + nth * block;
                          const Index count = std::min(taken * block, c.span - nth * block);
                          // A last group may spill over whatever this thread has yet to write.
                          const Index spill = -count & (kStepGroup - 1);
                          if (spill <= limit - start - count) {
                            machine.RunBlock(start, count, false);
                          } else {
                            const Index whole = count > kLongBlock ? count & -kStepGroup : 0;
                            if (whole > 0) machine.RunBlock(start, whole, false);
                            machine.RunBlock(start + whole, count - whole, true);
                          }
                          if ((nth += taken) == per_span) nth = 0, ++span;
                        }
                      });
}

TFN_SIMD_END
