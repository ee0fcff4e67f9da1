// What differs between POSIX and Windows in opening a shared library.
#pragma once

#include <string>

namespace tfn {

enum class Opening {
  kUsual,
  // Binds it to its own OpenSSL, ICU and C++ runtime, not to those that Node exports.
  kPrivate,
  // Gives null unless the process has it already.
  kIfLoaded,
};

// Null on failure, which `OpeningError` then explains. A library is never closed.
void* OpenShared(const std::string& name, Opening how = Opening::kUsual);
std::string OpeningError();

void* FindSymbol(void* library, const char* name);

template <typename Function>
Function* Find(void* library, const char* name) {
  return reinterpret_cast<Function*>(FindSymbol(library, name));
}

// Null removes it.
void SetEnvironment(const char* name, const char* value);

// Node unloads an addon when its last worker ends, but the kernels' threads are still inside it,
// and libtensorflow still calls its deallocators.
void StayLoaded();

}  // namespace tfn
