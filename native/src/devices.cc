#include "devices.h"

#include <chrono>
#include <future>
#include <thread>

#include "values.h"

namespace tfn {
namespace {

using Args = const Napi::CallbackInfo&;

Napi::Value AdoptOne(Napi::Env env, TensorTable& tensors, Owned<TFE_TensorHandle> handle) {
  Handles handles;
  handles.push_back(std::move(handle));
  return Napi::Number::New(env, tensors.Adopt(handles)[0]);
}

class FetchJob : public Job {
 public:
  FetchJob(TensorTable& tensors, double id)
      : tensors_(tensors),
        source_(
            status_.Own(TFN_LATE(TFE_TensorHandleCopySharingTensor)(tensors.Get(id), status_))) {}

  void Run() override { copy_ = status_.Own(tf.TFE_TensorHandleResolve(source_.get(), status_)); }
  Napi::Value Result(Napi::Env env) override {
    return Napi::Number::New(env, tensors_.Add(copy_.get()));
  }

 private:
  Status status_;
  TensorTable& tensors_;
  Owned<TFE_TensorHandle> source_;
  Owned<TF_Tensor> copy_;
};

class JoinJob : public Job {
 public:
  JoinJob(TFE_Context* context, std::string server, int keep_alive_secs, int64_t timeout_ms)
      : context_(context),
        server_(std::move(server)),
        keep_alive_secs_(keep_alive_secs),
        timeout_ms_(timeout_ms) {}

  void Run() override {
    // TensorFlow waits for ever for a worker's first answer, so it gets a thread that can be left.
    std::packaged_task join([set_server = TFN_LATE(TFE_ContextSetServerDef), context = context_,
                             keep_alive_secs = keep_alive_secs_, server = server_] {
      const Status status;
      set_server(context, keep_alive_secs, server.data(), server.size(), status);
      status.Check();
    });
    std::future<void> joined = join.get_future();
    std::thread(std::move(join)).detach();
    if (joined.wait_for(std::chrono::milliseconds(timeout_ms_)) == std::future_status::timeout) {
      throw Error(TF_UNAVAILABLE, "No answer came in " + std::to_string(timeout_ms_) + " ms.");
    }
    joined.get();
  }
  Napi::Value Result(Napi::Env env) override { return env.Undefined(); }

 private:
  TFE_Context* context_;
  std::string server_;
  int keep_alive_secs_;
  int64_t timeout_ms_;
};

}  // namespace

Napi::Value ListDevices(Environment& state, Args args) {
  const Status status;
  const auto list = status.Own(tf.TFE_ContextListDevices(state.context.get(), status));
  auto devices = Napi::Array::New(args.Env());
  for (int i = 0; i < tf.TF_DeviceListCount(list.get()); ++i) {
    auto device = Napi::Object::New(args.Env());
    device.Set("name", TFN_LATE(TF_DeviceListName)(list.get(), i, status));
    device.Set("memoryBytes", TFN_LATE(TF_DeviceListMemoryBytes)(list.get(), i, status));
    devices.Set(i, device);
  }
  return devices;
}

Napi::Value DeviceOfTensor(Environment& state, Args args) {
  const Status status;
  const char* name =
      TFN_LATE(TFE_TensorHandleBackingDeviceName)(state.tensors.Get(ToNumber(args[0])), status);
  status.Check();
  return Napi::String::New(args.Env(), name);
}

Napi::Value CopyToDevice(Environment& state, Args args) {
  const Status status;
  auto copy = status.Own(TFN_LATE(TFE_TensorHandleCopyToDevice)(
      state.tensors.Get(ToNumber(args[0])), state.context.get(), ToText(args[1]).c_str(), status));
  AwaitTensor(copy.get(), status);
  return AdoptOne(args.Env(), state.tensors, std::move(copy));
}

Napi::Value ReshapeOnDevice(Environment& state, Args args) {
  const double ids[] = {ToNumber(args[0]), ToNumber(args[1])};
  PreparedOp reshape(state.context.get(), {"Reshape", {}, {}, 2, 1, ToText(args[2])});
  return Napi::Number::New(args.Env(), reshape.Run(state.tensors, ids)[0]);
}

int64_t FetchTensor(Environment& state, Args args) {
  auto job = std::make_unique<FetchJob>(state.tensors, ToNumber(args[0]));
  return state.jobs.Submit(std::move(job), ToFunction(args[1]));
}

Napi::Value SetTf32(Environment&, Args args) {
  if (!args[0].IsBoolean()) Invalid("Expected true or false.");
  // The C API has no such switch.
  auto* enable = Find<void(bool)>(tf.handle, "_ZN3tsl32enable_tensor_float_32_executionEb");
  auto* enabled = Find<bool()>(tf.handle, "_ZN3tsl33tensor_float_32_execution_enabledEv");
  if (!enable || !enabled) return args.Env().Undefined();
  enable(args[0].ToBoolean());
  return Napi::Boolean::New(args.Env(), enabled());
}

Napi::Value StartServer(Environment&, Args args) {
  const std::span<char> definition = ToBytes(args[0]);
  const Status status;
  // TensorFlow can neither stop nor delete a server that has started.
  TF_Server* server = TFN_LATE(TF_NewServer)(definition.data(), definition.size(), status);
  status.Check();
  TFN_LATE(TF_ServerStart)(server, status);
  status.Check();
  return Napi::String::New(args.Env(), TFN_LATE(TF_ServerTarget)(server));
}

int64_t JoinCluster(Environment& state, Args args) {
  auto job = std::make_unique<JoinJob>(state.context.get(), ToByteString(args[0]),
                                       ToCount(args[1], INT32_MAX), ToCount(args[2]));
  return state.jobs.Submit(std::move(job), ToFunction(args[3]));
}

Napi::Value ProbeCudaDriver(Args args) {
  void* driver = OpenShared("libcuda.so.1");
  if (!driver) return args.Env().Undefined();
  auto* get_version = Find<int(int*)>(driver, "cuDriverGetVersion");
  auto* start = Find<int(unsigned)>(driver, "cuInit");
  auto* count_gpus = Find<int(int*)>(driver, "cuDeviceGetCount");
  if (!get_version || !start || !count_gpus) return args.Env().Undefined();
  int version = 0;
  int gpus = 0;
  get_version(&version);
  int status = start(0);
  if (status == 0) status = count_gpus(&gpus);
  auto result = Napi::Object::New(args.Env());
  result.Set("version", version);
  result.Set("status", status);
  result.Set("gpus", gpus);
  return result;
}

Napi::Value CanOpenLibrary(Args args) {
  const std::string name = args[0].ToString();
  return Napi::Boolean::New(args.Env(), OpenShared(name) != nullptr);
}

}  // namespace tfn
