#include "runtime/simd.h"
#include "runtime/x86.h"

#include "runtime/denormals.h"
#include "runtime/dispatch.h"
#include "tfn_kernels.h"

#ifdef __wasm__
static tfn::Dispatcher narrow_dispatcher = nullptr;
void tfn::SetNarrowDispatcher(Dispatcher dispatcher) { narrow_dispatcher = dispatcher; }
#endif

TFN_SIMD_BEGIN

TFN_SIMD_KERNELS(TFN_DECLARE)
TFN_NARROW_KERNELS(TFN_DECLARE)

bool Dispatch([[maybe_unused]] const int32_t* command, [[maybe_unused]] Context& context) {
  switch (command[0]) {
    TFN_SIMD_KERNELS(TFN_CASE)
    TFN_SCALAR_KERNELS(TFN_CASE)
#ifdef __wasm__
    default:
      return narrow_dispatcher && narrow_dispatcher(command, context);
#else
    TFN_NARROW_KERNELS(TFN_CASE)
    default:
      return false;
#endif
  }
}

TFN_SIMD_END

#if HWY_ONCE
namespace tfn {
namespace {

// In cycles: what any command is taken to cost, and a step of a long one on each thread.
constexpr float kCommandCost = 1000, kStepCost = 4e6;

struct Target {
  int32_t id;
  int32_t lanes;
  Dispatcher dispatch;
};

#if defined(__wasm_relaxed_simd__)
constexpr int32_t kBaseline = TFN_TARGET_WASM_RELAXED;
#elif HWY_ARCH_WASM
constexpr int32_t kBaseline = TFN_TARGET_WASM_SIMD;
#elif HWY_ARCH_X86
constexpr int32_t kBaseline = TFN_TARGET_SSE4;
#elif HWY_ARCH_ARM
constexpr int32_t kBaseline = TFN_TARGET_NEON;
#else
constexpr int32_t kBaseline = TFN_TARGET_OTHER;
#endif

// A test of our own keeps Highway header-only, so the addon needs no libhwy.
Target BestTarget() {
#if HWY_TARGETS & HWY_AVX3
  if (X86::Get().avx512) return {TFN_TARGET_AVX512, N_AVX3::kLanes, N_AVX3::Dispatch};
#endif
#if HWY_TARGETS & HWY_AVX2
  if (X86::Get().avx2) return {TFN_TARGET_AVX2, N_AVX2::kLanes, N_AVX2::Dispatch};
#endif
  return {kBaseline, HWY_STATIC_DISPATCH(kLanes), HWY_STATIC_DISPATCH(Dispatch)};
}

}  // namespace

// One call of tfn_replay, through all the lists that it enters.
struct Replayer {
  Dispatcher dispatch;
  tfn_progress& progress;
  // How many lists, from the outermost, are yet to be entered where they paused.
  int resumed_depth = 0;
  // In cycles, by the kernels' estimates.
  double spent = 0;

  int32_t allowance() const { return __atomic_load_n(&progress.allowance, __ATOMIC_RELAXED); }

  bool IsDue() const {
    const int32_t cycles = allowance();
    return cycles != 0 && cycles != INT32_MAX && spent >= cycles;
  }

  void Stop(Context& context, int32_t status) {
    context.status_ = status;
    progress.depth = context.depth_ + 1;
  }

  int32_t Run(const int32_t* commands, int32_t count, void* const* slots, int depth) {
    Context context(slots, *this, depth);
    tfn_place place = {};
    if (depth < resumed_depth) {
      place = progress.places[depth];
      if (depth + 1 == resumed_depth) resumed_depth = 0;
    }
    context.done_ = place.done;
    // Even an empty list can pause, since it may be the body of an endless loop.
    do {
      if (IsDue()) {
        Stop(context, TFN_PAUSED);
      } else if (count > 0 && !dispatch(commands + place.offset, context)) {
        Stop(context, TFN_UNKNOWN_COMMAND);
      }
      if (context.status_ != TFN_OK) {
        progress.places[depth] = {place.command, place.offset, context.done_};
        return context.status_;
      }
      spent += kCommandCost;
      context.done_ = context.passed_ = 0;
      if (count > 0) place.offset += commands[place.offset + 1];
    } while (++place.command < count);
    return TFN_OK;
  }
};

TFN_COLD void Context::Fail(int64_t value, int64_t position) {
  int64_t* details = replayer_.progress.details;
  lock_.Lock();
  if (!failed() || position < details[1]) {
    details[0] = value;
    details[1] = position;
    replayer_.Stop(*this, TFN_FAULT);
  }
  lock_.Unlock();
}

void Context::RunSteps(Index count, float cost, RangeFunction step, const void* body) {
  if (count <= 0 || status_ == TFN_PAUSED) return;
  if (replayer_.allowance() == 0) return step(body, 0, count, nullptr);
  const int64_t first = passed_;
  passed_ += count;
  const Index threads = ThreadCount();
  for (Index begin = std::clamp<int64_t>(done_ - first, 0, count); begin < count;) {
    // A kernel that has failed goes on, to find the lowest position.
    if (!failed() && first + begin > done_ && replayer_.IsDue()) {
      done_ = first + begin;
      return replayer_.Stop(*this, TFN_PAUSED);
    }
    const Index left = count - begin;
    const Index steps = std::clamp<double>(left * cost / (kStepCost * threads) + 0.5, 1, left);
    const Index size = std::min(left, RoundUp(left / steps, threads));
    step(body, begin, begin + size, nullptr);
    replayer_.spent += size * cost / threads;
    begin += size;
  }
}

void Context::RunSharedSteps(Index count, float cost, RangeFunction step, const void* body) {
  InSteps(count, cost, [&](Index begin, Index end) { RunRanges(begin, end, cost, step, body); });
}

bool Context::resumes() const { return depth_ + 1 < replayer_.resumed_depth; }

bool Context::ReplayTurn(const int32_t* commands, int32_t count, void* const* slots, int64_t turn) {
  if (depth_ + 1 == TFN_MOST_DEPTH) return ReplayWhole(commands, count, slots);
  done_ = turn;
  status_ = replayer_.Run(commands, count, slots, depth_ + 1);
  return status_ == TFN_OK;
}

bool Context::ReplayWhole(const int32_t* commands, int32_t count, void* const* slots) {
  tfn_progress inner;
  inner.allowance = 0;
  const int32_t status = Replayer{replayer_.dispatch, inner}.Run(commands, count, slots, 0);
  if (status == TFN_OK) return true;
  tfn_progress& outer = replayer_.progress;
  lock_.Lock();
  if (!failed() || (status == TFN_FAULT && inner.details[1] < outer.details[1])) {
    status_ = status;
    outer.depth = std::min<int>(depth_ + 1 + inner.depth, TFN_MOST_DEPTH);
    std::copy(inner.places, inner.places + outer.depth - depth_ - 1, outer.places + depth_ + 1);
    if (status == TFN_FAULT) std::copy_n(inner.details, 2, outer.details);
  }
  lock_.Unlock();
  return false;
}

}  // namespace tfn

int32_t tfn_replay(const int32_t* commands, int32_t count, void* const* slots,
                   tfn_progress* progress) {
  const tfn::FlushDenormals flush;
  tfn::Replayer replayer{tfn::BestTarget().dispatch, *progress, progress->depth};
  return replayer.Run(commands, count, slots, 0);
}

int32_t tfn_target() { return tfn::BestTarget().id; }

int32_t tfn_vector_lanes() { return tfn::BestTarget().lanes; }
#endif
