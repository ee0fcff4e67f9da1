// One RAII owner for each of libtensorflow's C objects.
#pragma once

#include <memory>

#include "error.h"
#include "library.h"

namespace tfn {

template <typename Function>
Function* Require(const char* name) {
  auto* function = Find<Function>(tf.handle, name);
  if (!function)
    throw Error(TF_UNIMPLEMENTED, std::string("This libtensorflow lacks ") + name + ".");
  return function;
}

// Looked up when called, so that a library without one still runs everything else.
#define TFN_LATE(name) Require<decltype(::name)>(#name)

struct Deleter {
  void operator()(TF_Buffer* p) const { tf.TF_DeleteBuffer(p); }
  void operator()(TF_DeviceList* p) const { tf.TF_DeleteDeviceList(p); }
  void operator()(TF_Graph* p) const { tf.TF_DeleteGraph(p); }
  void operator()(TF_Library* p) const { tf.TF_DeleteLibraryHandle(p); }
  void operator()(TF_Session* p) const;
  void operator()(TF_SessionOptions* p) const { tf.TF_DeleteSessionOptions(p); }
  void operator()(TF_Status* p) const { tf.TF_DeleteStatus(p); }
  void operator()(TF_Tensor* p) const { tf.TF_DeleteTensor(p); }
  void operator()(TFE_CancellationManager* p) const { tf.TFE_DeleteCancellationManager(p); }
  void operator()(TFE_Context* p) const { tf.TFE_DeleteContext(p); }
  void operator()(TFE_ContextOptions* p) const { tf.TFE_DeleteContextOptions(p); }
  void operator()(TFE_Op* p) const { tf.TFE_DeleteOp(p); }
  void operator()(TFE_TensorHandle* p) const { tf.TFE_DeleteTensorHandle(p); }
};

template <typename T>
using Owned = std::unique_ptr<T, Deleter>;

class Status {
 public:
  operator TF_Status*() const { return status_.get(); }

  // Throws the last call's failure, if any, and is then ready for the next call.
  void Check() const {
    const TF_Code code = tf.TF_GetCode(*this);
    if (code == TF_OK) return;
    const Error error(code, tf.TF_Message(*this));
    tf.TF_SetStatus(*this, TF_OK, "");
    throw error;
  }

  // Takes ownership of what a call returned, and then checks that call.
  template <typename T>
  Owned<T> Own(T* object) const {
    Owned<T> owned(object);
    Check();
    return owned;
  }

 private:
  Owned<TF_Status> status_{tf.TF_NewStatus()};
};

inline void Deleter::operator()(TF_Session* p) const { tf.TF_DeleteSession(p, Status()); }

}  // namespace tfn
