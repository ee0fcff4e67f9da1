// Devices other than the host's CPU: GPUs, and the workers of a cluster.
// packages/native/src/device-addon.ts gives the types and contracts.
#pragma once

#include <napi.h>

#include "environment.h"

namespace tfn {

Napi::Value ListDevices(Environment& state, const Napi::CallbackInfo& args);
Napi::Value DeviceOfTensor(Environment& state, const Napi::CallbackInfo& args);
Napi::Value CopyToDevice(Environment& state, const Napi::CallbackInfo& args);
Napi::Value ReshapeOnDevice(Environment& state, const Napi::CallbackInfo& args);
int64_t FetchTensor(Environment& state, const Napi::CallbackInfo& args);
Napi::Value SetTf32(Environment& state, const Napi::CallbackInfo& args);

Napi::Value StartServer(Environment& state, const Napi::CallbackInfo& args);
int64_t JoinCluster(Environment& state, const Napi::CallbackInfo& args);

// These two need no libtensorflow.
Napi::Value ProbeCudaDriver(const Napi::CallbackInfo& args);
Napi::Value CanOpenLibrary(const Napi::CallbackInfo& args);

}  // namespace tfn
