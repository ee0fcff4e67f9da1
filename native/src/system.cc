#include "system.h"

#include <cstdlib>

#ifdef _WIN32
#include <windows.h>

#include <filesystem>
#else
#include <dlfcn.h>
#endif

namespace tfn {

#ifdef _WIN32

void* OpenShared(const std::string& name, Opening how) {
  const std::filesystem::path path(std::u8string(name.begin(), name.end()));
  if (how == Opening::kIfLoaded) return GetModuleHandleW(path.c_str());
  return LoadLibraryExW(path.c_str(), nullptr,
                        path.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
}

std::string OpeningError() { return "Windows error " + std::to_string(GetLastError()); }

void* FindSymbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

void SetEnvironment(const char* name, const char* value) { _putenv_s(name, value ? value : ""); }

void StayLoaded() {
  HMODULE self;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&StayLoaded), &self);
}

#else

// AddressSanitizer must see a library's allocations, and refuses the flag.
#if defined(RTLD_DEEPBIND) && !defined(TFN_SANITIZE)
constexpr int kPrivateFlags = RTLD_NOW | RTLD_DEEPBIND;
#else
constexpr int kPrivateFlags = RTLD_NOW;
#endif

void* OpenShared(const std::string& name, Opening how) {
  if (how == Opening::kIfLoaded) return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return dlopen(name.c_str(), how == Opening::kPrivate ? kPrivateFlags : RTLD_LAZY);
}

std::string OpeningError() { return dlerror(); }

void* FindSymbol(void* library, const char* name) { return dlsym(library, name); }

void SetEnvironment(const char* name, const char* value) {
  value ? setenv(name, value, 1) : unsetenv(name);
}

void StayLoaded() {
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(&StayLoaded), &self))
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

#endif

}  // namespace tfn
