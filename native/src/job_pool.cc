#include "job_pool.h"

#include <algorithm>

namespace tfn {
namespace {

// process.exit() skips Node's cleanup hooks. It does destroy its thread's thread-locals, and does
// that before the statics which a running job may be using.
struct PoolsOfThread {
  ~PoolsOfThread() {
    for (JobPool* pool : pools) pool->Stop();
  }
  std::vector<JobPool*> pools;
};
thread_local PoolsOfThread at_exit;

}  // namespace

JobPool::JobPool(Napi::Env env, size_t max_threads)
    : env_(env),
      max_threads_(max_threads),
      deliveries_(decltype(deliveries_)::New(env, "tfn", 0, 1, this)) {
  deliveries_.Unref(env);
  // Hooks run newest first, so the threads end before Node closes `deliveries_`.
  napi_add_env_cleanup_hook(env, StopAtCleanup, this);
  at_exit.pools.push_back(this);
}

JobPool::~JobPool() { std::erase(at_exit.pools, this); }

int64_t JobPool::Submit(std::unique_ptr<Job> job, Napi::Function callback) {
  if (stopped_) throw Error(TF_CANCELLED, "The thread is exiting.");
  if (threads_.size() <= entries_.size() && threads_.size() < max_threads_) {
    threads_.emplace_back([this] { Work(); });
  }
  const int64_t id = next_id_++;
  Entry& entry = entries_[id] = {id, std::move(job), Napi::Persistent(callback), std::nullopt};
  if (awaited_++ == 0) deliveries_.Ref(env_);
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(&entry);
  }
  wake_.notify_one();
  return id;
}

void JobPool::Cancel(int64_t id) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || TakeCallback(found->second).IsEmpty()) return;
  std::unique_lock lock(mutex_);
  const bool queued = std::erase(queue_, &found->second) > 0;
  lock.unlock();
  if (queued) {
    entries_.erase(found);
  } else {
    found->second.job->Cancel();
  }
}

void JobPool::Pause(int64_t id) {
  if (const auto found = entries_.find(id); found != entries_.end()) found->second.job->Pause();
}

void JobPool::Stop() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(stopped_, true)) return;
  }
  wake_.notify_all();
  for (auto& [id, entry] : entries_) entry.job->Abort();
  for (Thread& thread : threads_) thread.join();
}

void JobPool::StopAtCleanup(void* self) {
  auto* pool = static_cast<JobPool*>(self);
  pool->Stop();
  pool->entries_.clear();
  pool->deliveries_.Abort();
}

void JobPool::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopped_ || !queue_.empty(); });
    if (stopped_) return;
    Entry* entry = queue_.front();
    queue_.pop_front();
    lock.unlock();
    try {
      Guarded([entry] { entry->job->Run(); });
    } catch (const Error& error) {
      entry->error = error;
    }
    deliveries_.NonBlockingCall(entry);
  }
}

void JobPool::Deliver(Napi::Env env, Napi::Function, JobPool* pool, Entry* finished) {
  if (env == nullptr || pool->stopped_) return;
  auto node = pool->entries_.extract(finished->id);
  Entry& entry = node.mapped();
  const Napi::FunctionReference callback = pool->TakeCallback(entry);
  if (callback.IsEmpty()) return;

  try {
    Napi::Value error = env.Undefined();
    Napi::Value result = env.Undefined();
    try {
      if (entry.error) throw *entry.error;
      result = Guarded([&] { return entry.job->Result(env); });
    } catch (const Error& failure) {
      error = FromError(env, failure).Value();
    }
    entry.job.reset();
    callback.Call({error, result});
  } catch (const Napi::Error& error) {
    error.ThrowAsJavaScriptException();
  }
}

Napi::FunctionReference JobPool::TakeCallback(Entry& entry) {
  if (!entry.callback.IsEmpty() && --awaited_ == 0) deliveries_.Unref(env_);
  return std::move(entry.callback);
}

}  // namespace tfn
