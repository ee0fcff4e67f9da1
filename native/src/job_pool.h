#pragma once

#include <napi.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include <unordered_map>
#include <vector>

#include "values.h"

#include "thread.h"

namespace tfn {

// Work for another thread. Everything but Run happens on the JavaScript thread.
class Job {
 public:
  virtual ~Job() = default;
  virtual void Run() = 0;
  // Asks Run to end soon, with a result from which a later job can go on.
  virtual void Pause() {}
  // Asks a Run in progress to end early, if it can do so without harming other jobs.
  virtual void Cancel() {}
  // Asks the same when no job's result is wanted any more.
  virtual void Abort() { Cancel(); }
  virtual Napi::Value Result(Napi::Env env) = 0;
};

// Runs one Node environment's jobs. It has threads of its own because a long run on libuv's would
// hold up file access and DNS, and could not be stopped at exit.
class JobPool {
 public:
  // Each job already spreads over TensorFlow's compute threads. A few at once fill the gaps and let
  // a short run pass a long one; more would only hold more memory.
  static constexpr size_t kComputingThreads = 4;
  // Jobs on other machines only wait.
  static constexpr size_t kWaitingThreads = 64;

  JobPool(Napi::Env env, size_t max_threads);
  ~JobPool();

  // Returns the job's id. `callback` gets (error, result), unless the job is cancelled first.
  int64_t Submit(std::unique_ptr<Job> job, Napi::Function callback);

  // Drops the job's result, and the job itself if it has not begun. A finished job is ignored.
  void Cancel(int64_t id);

  // A finished job is ignored.
  void Pause(int64_t id);

  bool idle() const { return entries_.empty(); }

  // Aborts every job and waits for the threads.
  void Stop();

 private:
  struct Entry {
    int64_t id;
    std::unique_ptr<Job> job;
    // Empty once the job is cancelled.
    Napi::FunctionReference callback;
    std::optional<Error> error;
  };

  static void Deliver(Napi::Env env, Napi::Function, JobPool* pool, Entry* entry);
  static void StopAtCleanup(void* pool);
  void Work();
  Napi::FunctionReference TakeCallback(Entry& entry);

  Napi::Env env_;
  size_t max_threads_;
  Napi::TypedThreadSafeFunction<JobPool, Entry, Deliver> deliveries_;
  std::unordered_map<int64_t, Entry> entries_;
  std::vector<Thread> threads_;
  int64_t next_id_ = 0;
  // The jobs whose results are wanted. Only these keep the process alive.
  size_t awaited_ = 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Entry*> queue_;
  bool stopped_ = false;
};

}  // namespace tfn
