#pragma once

#include <napi.h>

#include <span>
#include <string>

#include "id_table.h"
#include "job_pool.h"
#include "owned.h"
#include "prepared_op.h"
#include "saved_model.h"
#include "tensor_table.h"

namespace tfn {

// All that one Node environment (the main thread, or a worker) holds. Members are destroyed last
// to first, so the context outlives whatever uses it.
struct Environment {
  static constexpr size_t kExchangeLength = 1024;

  Environment(Napi::Env env, const std::string& config, bool starts_now,
              size_t job_threads = JobPool::kComputingThreads)
      : config(config),
        context(starts_now ? NewContext(config) : nullptr),
        exchange_array(Napi::Persistent(Napi::Float64Array::New(env, kExchangeLength))),
        exchange(exchange_array.Value().Data(), kExchangeLength),
        tensors(env),
        jobs(env, job_threads),
        replays(env, 1) {}

  // Comes before any use of TensorFlow. Our own kernels, and their tensors, do without.
  void Start() {
    if (!context) context = NewContext(config);
  }

  const std::string config;
  Owned<TFE_Context> context;
  // Carries an op's input ids in and its outputs' descriptions out, with no JavaScript values made.
  Napi::Reference<Napi::Float64Array> exchange_array;
  std::span<double> exchange;
  TensorTable tensors;
  IdTable<PreparedOp> ops{"prepared op"};
  SavedModelTable models{"SavedModel"};
  JobPool jobs;
  // Our kernels have a thread of their own, so that they never wait for TensorFlow's long jobs.
  JobPool replays;

 private:
  static Owned<TFE_Context> NewContext(const std::string& config) {
    OpenLibrary();
    const Status status;
    const Owned<TFE_ContextOptions> options(tf.TFE_NewContextOptions());
    tf.TFE_ContextOptionsSetConfig(options.get(), config.data(), config.size(), status);
    status.Check();
    return status.Own(tf.TFE_NewContext(options.get(), status));
  }
};

}  // namespace tfn
