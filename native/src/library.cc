#include "library.h"

#include <cstdlib>
#include <mutex>

#include "address_space.h"
#include "error.h"
#include "tfn_kernels.h"

namespace tfn {

Library tf;

namespace {

constexpr int kFatalSeverity = 3;
constexpr char kFramework[] = "libtensorflow_framework.so.2";
constexpr char kLibrary[] = "libtensorflow.so.2";
constexpr char kPythonLibrary[] = "libtensorflow_cc.so.2";

std::mutex mutex;
std::string chosen_path;

// Sets an environment variable that the user has not, for just as long as TensorFlow needs to
// read it, so that child processes do not inherit our choice.
class TemporaryDefault {
 public:
  TemporaryDefault(const char* name, const char* value)
      : name_(name), applied_(!std::getenv(name)) {
    if (applied_) SetEnvironment(name, value);
  }
  ~TemporaryDefault() {
    if (applied_) SetEnvironment(name_, nullptr);
  }
  bool applied() const { return applied_; }

 private:
  const char* name_;
  bool applied_;
};

// Every failure reaches the caller as an error, so the log would only repeat it.
void SilenceLogs(void* library) {
  // Each half of TensorFlow reads its log level at its first message, once and for all.
  void* framework = OpenShared(kFramework, Opening::kIfLoaded);
  for (void* half : {library, framework ? framework : library}) {
    if (auto* log = Find<void(int, const char*, ...)>(half, "TF_Log")) log(0, "%s", "");
  }
  // Abseil keeps a level of its own, under a name that holds its version.
  const char* name = "_ZN4absl12lts_2025051214SetMinLogLevelENS0_18LogSeverityAtLeastE";
  if (auto* set_level = Find<void(int)>(library, name)) set_level(kFatalSeverity);
}

bool IsLoaded(const char* name) { return OpenShared(name, Opening::kIfLoaded) != nullptr; }

// A sound library can still clash with another TensorFlow, or not fit in the address space.
bool MayBeInTheWay() { return IsAddressSpaceLimited() || IsLoaded(kFramework); }

void Open(const std::string& path) {
  if (tf.handle) return;
  if (path.empty()) throw Error(TF_UNAVAILABLE, "This process started without libtensorflow.");
  // It would share the other's framework, and abort on registering everything there again.
  if (!IsLoaded(path.c_str()) && (IsLoaded(kLibrary) || IsLoaded(kPythonLibrary))) {
    throw Error(TF_FAILED_PRECONDITION,
                "This process has loaded another TensorFlow, such as tfjs-node's, so libtensorflow "
                "cannot open. Use the wasm backend, or run the other in a process of its own.");
  }

  const TemporaryDefault quiet("TF_CPP_MIN_LOG_LEVEL", "3");
  // oneDNN's kernels abort on inputs that the stock ones refuse, and never give memory back.
  const TemporaryDefault stock_kernels("TF_ENABLE_ONEDNN_OPTS", "0");
  void* library = OpenShared(path, Opening::kPrivate);
  if (!library) throw Error(TF_UNAVAILABLE, OpeningError());

  const auto bind = [&]<typename Function>(Function*& slot, const char* name) {
    slot = Find<Function>(library, name);
    if (!slot) throw Error(TF_UNAVAILABLE, path + " does not export " + name + ".");
  };
#define TFN_BIND(name) bind(tf.name, #name);
  TFN_C_API(TFN_BIND)
  TFN_BIND(TFE_NewTensorHandle)
#undef TFN_BIND

  if (quiet.applied()) SilenceLogs(library);
  tf.handle = library;
}

}  // namespace

bool ChooseLibrary(const std::string& path, int threads, bool is_sound) {
  const std::lock_guard lock(mutex);
  const bool is_first = tf.threads == 0;
  if (!path.empty()) {
    if (is_first) threads = ThreadsThatFit(threads);
    if (!is_sound || MayBeInTheWay()) Open(chosen_path.empty() ? path : chosen_path);
    if (chosen_path.empty()) chosen_path = path;
  }
  if (is_first) tf.threads = threads;
  return tf.handle != nullptr;
}

void OpenLibrary() {
  const std::lock_guard lock(mutex);
  Open(chosen_path);
}

bool CpuRunsPackagedLibrary() { return tfn_target() != TFN_TARGET_SSE4; }

}  // namespace tfn
