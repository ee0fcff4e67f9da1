#include "kernels.h"

#include <cstring>
#include <mutex>
#include <system_error>

#include "thread.h"

namespace tfn {

void StartKernelThreads(int threads) {
  static std::once_flag once;
  std::call_once(once, [threads] {
    try {
      // They sleep when idle and own nothing, so the process can exit around them.
      for (int i = 1; i < threads; ++i) Thread([] { tfn_worker(0); }).detach();
    } catch (const std::system_error&) {
      // The system allows no more, and the pool works with those that it has.
    }
  });
}

Replay::Replay(TensorTable& tensors, std::span<const int32_t> slots, int32_t start, int32_t end)
    : start_(start), end_(end) {
  if (slots.empty() || slots[0] < 0 || start > end) Invalid("Expected a range of commands.");
  memory_.reserve(slots.size());
  addresses_.reserve(slots.size());
  for (const int32_t id : slots) {
    memory_.push_back(id < 0 ? nullptr : tensors.PaddedMemory(id));
    addresses_.push_back(memory_.back().get());
  }
}

void Replay::Allow(int32_t cycles, std::span<const char> progress) {
  if (!progress.empty()) {
    if (progress.size() != sizeof progress_) Invalid("Expected the progress of a replay.");
    std::memcpy(&progress_, progress.data(), sizeof progress_);
  }
  progress_.allowance = cycles;
}

void Replay::Pause() { __atomic_store_n(&progress_.allowance, 1, __ATOMIC_RELAXED); }

void Replay::Run() {
  const auto* commands = static_cast<const int32_t*>(addresses_[0]);
  // A command's second word is its length.
  for (int32_t i = 0; i < start_; ++i) commands += commands[1];
  status_ = tfn_replay(commands, end_ - start_, addresses_.data() + 1, &progress_);
}

Napi::Value Replay::Result(Napi::Env env) {
  if (status_ == TFN_OK) return env.Undefined();
  if (status_ == TFN_PAUSED) {
    auto words = Napi::Int32Array::New(env, sizeof progress_ / sizeof(int32_t));
    std::memcpy(words.Data(), &progress_, sizeof progress_);
    return words;
  }
  progress_.places[0].command += start_;
  std::vector<double> fault{static_cast<double>(status_)};
  fault.insert(fault.end(), progress_.details, progress_.details + 2);
  for (int i = 0; i < progress_.depth; ++i) fault.push_back(progress_.places[i].command);
  return FromNumbers(env, fault);
}

}  // namespace tfn
