#pragma once

#include <vector>

#include "owned.h"

namespace tfn {

// A failure on a worker also fails every other op in flight on the same executor. So each job that
// may run on one borrows an executor to itself.
class PrivateExecutor {
 public:
  PrivateExecutor() {
    if (Spares().empty()) Spares().push_back(TFN_LATE(TFE_NewExecutor)(false, false, 0));
    executor_ = Spares().back();
    Spares().pop_back();
  }
  PrivateExecutor(const PrivateExecutor&) = delete;
  ~PrivateExecutor() { Spares().push_back(executor_); }

  // An op keeps the executor that its thread had when it was made.
  template <typename Make>
  Owned<TFE_Op> NewOp(TFE_Context* context, Make make) const {
    const auto use = TFN_LATE(TFE_ContextSetExecutorForThread);
    const auto restore = [&](TFE_Executor* usual) {
      use(context, usual);
      TFN_LATE(TFE_DeleteExecutor)(usual);
    };
    const std::unique_ptr<TFE_Executor, decltype(restore)> usual(
        TFN_LATE(TFE_ContextGetExecutorForThread)(context), restore);
    use(context, executor_);
    return make();
  }

 private:
  // Only the main thread has clusters. Never deleted, since a late reply may still reach one.
  static std::vector<TFE_Executor*>& Spares() {
    static auto* spares = new std::vector<TFE_Executor*>;
    return *spares;
  }

  TFE_Executor* executor_;
};

}  // namespace tfn
