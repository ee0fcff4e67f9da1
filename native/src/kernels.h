// Runs kernels/ on the addon's tensors, in place.
#pragma once

#include <span>
#include <vector>

#include "job_pool.h"
#include "tensor_table.h"
#include "tfn_kernels.h"

namespace tfn {

// Lends `threads` - 1 threads to the kernels. As with TensorFlow's, the process has one such pool.
void StartKernelThreads(int threads);

// One call of tfn_replay. It holds the memory that it uses, so tensors may be deleted meanwhile.
// The commands are trusted: only the compiler, which has checked every shape, may write them.
class Replay : public Job {
 public:
  // `slots` holds the commands' own id, and then an id or -1 for each slot.
  Replay(TensorTable& tensors, std::span<const int32_t> slots, int32_t start, int32_t end);

  // Lets it pause after this many cycles, and go on from `progress` unless that is empty.
  void Allow(int32_t cycles, std::span<const char> progress);

  void Run() override;
  void Pause() override;
  void Cancel() override { Pause(); }
  // Undefined at the end, and the progress as an Int32Array after a pause. Otherwise the status,
  // the two details, and the command's index in each list.
  Napi::Value Result(Napi::Env env) override;

 private:
  std::vector<Memory> memory_;
  std::vector<void*> addresses_;
  int32_t start_;
  int32_t end_;
  int32_t status_ = 0;
  tfn_progress progress_{};
};

}  // namespace tfn
