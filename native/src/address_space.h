#pragma once

#ifdef __linux__
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

#include <cstddef>

#include "error.h"

namespace tfn {

#ifdef __linux__

// As `ulimit -v` sets it.
inline bool IsAddressSpaceLimited() {
  rlimit space;
  return getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur != RLIM_INFINITY;
}

inline bool HasAddressSpace(size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

inline size_t ThreadStackBytes() {
  pthread_attr_t defaults;
  size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

// libtensorflow aborts if it cannot start a thread, or allocate as it opens. So this gives how
// many of the `wanted` threads there is room for beside the library, and throws if none.
inline int ThreadsThatFit(int wanted) {
  if (!IsAddressSpaceLimited()) return wanted;
  // The packaged library's files, and what it allocates as it opens.
  constexpr size_t kLibraryBytes = size_t{512} << 20;
  // glibc reserves this for each thread that allocates.
  constexpr size_t kArenaBytes = size_t{64} << 20;
  // TensorFlow has two pools and our kernels have one.
  const size_t per_thread = 3 * (ThreadStackBytes() + kArenaBytes);
  for (int threads = wanted; threads > 0; --threads) {
    if (HasAddressSpace(kLibraryBytes + threads * per_thread)) return threads;
  }
  throw Error(TF_RESOURCE_EXHAUSTED,
              "libtensorflow needs " + std::to_string((kLibraryBytes + per_thread) >> 20) +
                  " MiB of address space, and the process's limit leaves less. Raise `ulimit -v`.");
}

#else

inline bool IsAddressSpaceLimited() { return false; }
inline int ThreadsThatFit(int wanted) { return wanted; }

#endif

}  // namespace tfn
