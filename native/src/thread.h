#pragma once

#include <functional>
#include <memory>
#include <system_error>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace tfn {

#if defined(_WIN32) || defined(__GLIBC__)

using Thread = std::thread;

#else

// The kernels need up to a mebibyte of stack. macOS gives a thread half of that, and musl an
// eighth.
class Thread {
 public:
  explicit Thread(std::function<void()> work) {
    constexpr size_t kStackBytes = 4 << 20;
    auto owned = std::make_unique<Work>(std::move(work));
    pthread_attr_t settings;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, kStackBytes);
    const int status = pthread_create(&id_, &settings, Run, owned.get());
    pthread_attr_destroy(&settings);
    if (status != 0) throw std::system_error(status, std::generic_category());
    owned.release();
  }

  void join() { pthread_join(id_, nullptr); }
  void detach() { pthread_detach(id_); }

 private:
  using Work = std::function<void()>;

  static void* Run(void* work) {
    (*std::unique_ptr<Work>(static_cast<Work*>(work)))();
    return nullptr;
  }

  pthread_t id_;
};

#endif

}  // namespace tfn
