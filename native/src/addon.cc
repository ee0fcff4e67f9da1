// The addon's exports. packages/native/src/addon.ts gives their types and contracts.
#include <napi.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "devices.h"
#include "environment.h"
#include "host_tensor.h"
#include "kernels.h"
#include "tfn_kernels.h"
#include "values.h"

namespace tfn {
namespace {

using Args = const Napi::CallbackInfo&;

constexpr double kMaxThreads = 1024;
constexpr double kMaxArity = 1 << 24;

Shape ToShape(Napi::Value value) {
  return ToVector(value, [](Napi::Value size) { return ToCount(size); });
}

Napi::Value FromBuffer(Napi::Env env, const TF_Buffer& buffer) {
  return FromBytes(env, buffer.data, buffer.length);
}

// Tensors

uint32_t CreateTensor(Environment& state, Args args) {
  Shape shape = ToShape(args[1]);
  const int64_t dtype = ToCount(args[0]);
  if (dtype == TF_STRING) {
    state.Start();
    return state.tensors.Add(NewStringTensor(shape, ToVector(args[2], ToByteString)).get());
  }
  const std::span<const char> bytes = ToBytes(args[2]);
  CheckSize(dtype, shape, bytes.size());
  Memory memory = NewMemory(bytes.size());
  std::ranges::copy(bytes, memory.get());
  return state.tensors.Add(dtype, std::move(shape), std::move(memory), bytes.size());
}

uint32_t AllocateTensor(Environment& state, Args args) {
  Shape shape = ToShape(args[1]);
  const int64_t dtype = ToCount(args[0]);
  const size_t size = ByteSizeOf(dtype, shape);
  return state.tensors.Add(dtype, std::move(shape), NewMemory(size), size);
}

uint32_t BorrowBytes(Environment& state, Args args) {
  const std::span<char> bytes = ToBytes(args[0]);
  const Napi::TypedArray array = args[0].As<Napi::TypedArray>();
  const size_t room = array.ArrayBuffer().ByteLength() - array.ByteOffset() - bytes.size();
  Memory memory;
  if (room >= kOverreadBytes || CanOverread(bytes)) {
    memory = Memory(std::make_shared<Napi::Reference<Napi::TypedArray>>(Napi::Persistent(array)),
                    bytes.data());
  } else {
    memory = NewMemory(bytes.size());
    std::ranges::copy(bytes, memory.get());
  }
  return state.tensors.AddBlock(std::move(memory));
}

uint32_t ViewTensor(Environment& state, Args args) {
  const auto source = state.tensors.Resolve(ToNumber(args[0]));
  return state.tensors.Add(NewView(source.get(), ToCount(args[1]), ToShape(args[2])).get());
}

void DeleteTensor(Environment& state, Args args) { state.tensors.Remove(ToNumber(args[0])); }

void TensorDataSync(Environment& state, Args args) {
  const auto [owner, source] = state.tensors.ElementsOf(ToNumber(args[0]));
  const std::span<char> target = ToBytes(args[1]);
  if (source.size() != target.size()) {
    Invalid("The tensor has " + std::to_string(source.size()) + " bytes, but the array has " +
            std::to_string(target.size()) + ".");
  }
  std::ranges::copy(source, target.begin());
}

Napi::Value LendTensor(Environment& state, Args args) {
  const auto [owner, bytes] = state.tensors.ElementsOf(ToNumber(args[0]));
  const Napi::Function use = ToFunction(args[1]);
  auto buffer = Napi::ArrayBuffer::New(args.Env(), const_cast<char*>(bytes.data()), bytes.size());
  try {
    const Napi::Value result = use.Call({buffer});
    buffer.Detach();
    return result;
  } catch (const Napi::Error&) {
    buffer.Detach();
    throw;
  }
}

Napi::Value TensorStringsSync(Environment& state, Args args) {
  const auto tensor = state.tensors.Resolve(ToNumber(args[0]));
  auto result = Napi::Array::New(args.Env());
  uint32_t index = 0;
  for (const std::string_view text : StringsOf(tensor.get())) {
    const Napi::HandleScope scope(args.Env());
    result.Set(index++, FromBytes(args.Env(), text.data(), text.size()));
  }
  return result;
}

size_t GetNumOfTensors(Environment& state, Args) { return state.tensors.size(); }

// Ops and functions

uint32_t PrepareOp(Environment& state, Args args) {
  PreparedOp::Signature signature{
      .name = ToText(args[0]),
      .attr_names = ToVector(args[1], ToText),
      .attr_values = ToVector(args[2], ToByteString),
      .num_inputs = static_cast<size_t>(ToCount(args[3], kMaxArity)),
      .num_outputs = static_cast<size_t>(ToCount(args[4], kMaxArity)),
      .device = args[5].IsUndefined() ? "" : ToText(args[5]),
  };
  return state.ops.Add(PreparedOp(state.context.get(), std::move(signature)));
}

void DeleteOp(Environment& state, Args args) { state.ops.Remove(ToNumber(args[0])); }

void CheckShapes(Environment& state, Args args) {
  auto shapes = ToVector(args[1], [](Napi::Value shape) {
    return shape.IsNull() ? std::nullopt : std::optional(ToShape(shape));
  });
  state.ops.Get(ToNumber(args[0])).CheckShapes(std::move(shapes));
}

Napi::Value ExecuteOp(Environment& state, Args args) {
  const std::vector<double> listed =
      args.Length() > 1 ? ToVector(args[1], ToNumber) : std::vector<double>();
  PreparedOp& op = state.ops.Get(ToNumber(args[0]));
  const std::span<const double> outputs =
      args.Length() > 1
          ? op.Run(state.tensors, listed)
          : op.Run(state.tensors,
                   state.exchange.first(std::min(op.num_inputs(), state.exchange.size())));
  if (outputs.size() > state.exchange.size()) return FromNumbers(args.Env(), outputs);
  std::ranges::copy(outputs, state.exchange.begin());
  return {};
}

int64_t ExecuteOpAsync(Environment& state, Args args) {
  const std::vector<double> input_ids = ToVector(args[1], ToNumber);
  const PreparedOp& op = state.ops.Get(ToNumber(args[0]));
  return state.jobs.Submit(op.NewJob(state.tensors, input_ids), ToFunction(args[2]));
}

void CancelJob(Environment& state, Args args) { state.jobs.Cancel(ToCount(args[0])); }

void AddFunction(Environment& state, Args args) {
  const std::span<char> definition = ToBytes(args[0]);
  const Status status;
  tf.TFE_ContextAddFunctionDef(state.context.get(), definition.data(), definition.size(), status);
  status.Check();
}

void RemoveFunction(Environment& state, Args args) {
  const Status status;
  tf.TFE_ContextRemoveFunction(state.context.get(), ToText(args[0]).c_str(), status);
  status.Check();
}

bool ClearKernelCache(Environment& state, Args) {
  // Clearing also drops per-step state, which a running function may be using.
  if (state.jobs.idle()) tf.TFE_ContextClearCaches(state.context.get());
  return state.jobs.idle();
}

// Our own kernels

Napi::Value StartKernels(Environment&, Args args) {
  StartKernelThreads(tf.threads);
  auto target = Napi::Object::New(args.Env());
  target.Set("id", tfn_target());
  target.Set("lanes", tfn_vector_lanes());
  target.Set("threads", tf.threads);
  return target;
}

Replay ToReplay(Environment& state, Args args) {
  const std::span<char> bytes = ToBytes(args[0]);
  if (args[0].As<Napi::TypedArray>().TypedArrayType() != napi_int32_array) {
    Invalid("Expected an Int32Array.");
  }
  const std::span slots(reinterpret_cast<int32_t*>(bytes.data()), bytes.size() / sizeof(int32_t));
  Replay replay(state.tensors, slots, ToCount(args[1], kMaxArity), ToCount(args[2], kMaxArity));
  if (args.Length() > 3) {
    const bool resumes = !args[4].IsUndefined();
    replay.Allow(ToCount(args[3], INT32_MAX), resumes ? ToBytes(args[4]) : std::span<char>());
  }
  return replay;
}

Napi::Value ReplaySync(Environment& state, Args args) {
  Replay replay = ToReplay(state, args);
  replay.Run();
  return replay.Result(args.Env());
}

int64_t ReplayAsync(Environment& state, Args args) {
  return state.replays.Submit(std::make_unique<Replay>(ToReplay(state, args)), ToFunction(args[5]));
}

void PauseReplay(Environment& state, Args args) { state.replays.Pause(ToCount(args[0])); }

// SavedModels

int64_t LoadSavedModel(Environment& state, Args args) {
  auto job =
      NewLoadJob(state.models, ToText(args[0]), ToVector(args[1], ToText), ToByteString(args[2]));
  return state.jobs.Submit(std::move(job), ToFunction(args[3]));
}

int64_t RunSavedModel(Environment& state, Args args) {
  auto job =
      NewRunJob(state.models.Get(ToNumber(args[0])), state.tensors, ToVector(args[1], ToText),
                ToVector(args[2], ToNumber), ToVector(args[3], ToText));
  return state.jobs.Submit(std::move(job), ToFunction(args[4]));
}

void DeleteSavedModel(Environment& state, Args args) {
  state.models.Remove(ToNumber(args[0]))->Close();
}

size_t GetNumOfSavedModels(Environment& state, Args) { return state.models.size(); }

// The library

bool IsStarted(Environment& state, Args) { return state.context != nullptr; }

bool IsUsingGpuDevice(Environment& state, Args) {
  // Only a library without GPUs waits to be started.
  if (!state.context) return false;
  const Status status;
  const auto devices = status.Own(tf.TFE_ContextListDevices(state.context.get(), status));
  for (int i = 0; i < tf.TF_DeviceListCount(devices.get()); ++i) {
    if (std::strcmp(tf.TF_DeviceListType(devices.get(), i, status), "GPU") == 0) return true;
  }
  return false;
}

Napi::Value GetOpList(Environment&, Args args) {
  return FromBuffer(args.Env(), *Owned<TF_Buffer>(tf.TF_GetAllOpList()));
}

Napi::Value GetKernelList(Environment&, Args args) {
  const Status status;
  return FromBuffer(args.Env(), *status.Own(tf.TF_GetAllRegisteredKernels(status)));
}

Napi::Value LoadOpLibrary(Environment&, Args args) {
  const Status status;
  // Deleting the handle leaves the library loaded.
  const auto library = status.Own(tf.TF_LoadLibrary(ToText(args[0]).c_str(), status));
  return FromBuffer(args.Env(), tf.TF_GetOpList(library.get()));
}

// Runs `body` for a call from JavaScript, converting what it returns or throws.
template <typename Body>
Napi::Value Call(Napi::Env env, Body body) {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      Guarded(body);
      return {};
    } else {
      return Napi::Value::From(env, Guarded(body));
    }
  } catch (const Error& error) {
    throw FromError(env, error);
  }
}

template <auto kMethod, bool kStarts>
Napi::Value CallMethod(Args args) {
  return Call(args.Env(), [&] {
    auto& state = *static_cast<Environment*>(args.Data());
    if (kStarts) state.Start();
    return kMethod(state, args);
  });
}

template <auto kMethod, bool kStarts = true>
void Define(Napi::Object api, const char* name, Environment* state) {
  api.Set(name, Napi::Function::New<CallMethod<kMethod, kStarts>>(api.Env(), name, state));
}

// For a method that works before TensorFlow has started.
constexpr bool kAlone = false;

Napi::Object Constants(Napi::Env env, std::initializer_list<std::pair<const char*, int>> entries) {
  auto object = Napi::Object::New(env);
  for (const auto& [name, value] : entries) object.Set(name, value);
  return object;
}

void DefineConstants(Napi::Object api) {
#define C(name) {#name, name}
  api.Set("dtypes",
          Constants(api.Env(),
                    {C(TF_FLOAT),   C(TF_DOUBLE), C(TF_INT32),      C(TF_UINT8),    C(TF_INT16),
                     C(TF_INT8),    C(TF_STRING), C(TF_COMPLEX64),  C(TF_INT64),    C(TF_BOOL),
                     C(TF_QINT8),   C(TF_QUINT8), C(TF_QINT32),     C(TF_BFLOAT16), C(TF_QINT16),
                     C(TF_QUINT16), C(TF_UINT16), C(TF_COMPLEX128), C(TF_HALF),     C(TF_RESOURCE),
                     C(TF_VARIANT), C(TF_UINT32), C(TF_UINT64)}));
  api.Set("attrTypes", Constants(api.Env(), {C(TF_ATTR_STRING), C(TF_ATTR_INT), C(TF_ATTR_FLOAT),
                                             C(TF_ATTR_BOOL), C(TF_ATTR_TYPE), C(TF_ATTR_SHAPE),
                                             C(TF_ATTR_TENSOR), C(TF_ATTR_FUNC)}));
#undef C
}

Napi::Object ApiOf(Napi::Env env, Environment* state);

// It is never deleted, because it may come to hold a server, which TensorFlow cannot stop.
Napi::Value OpenContext(Environment&, Args args) {
  const Napi::Env env = args.Env();
  return ApiOf(env, new Environment(env, ToByteString(args[0]), true, JobPool::kWaitingThreads));
}

Napi::Object ApiOf(Napi::Env env, Environment* state) {
  auto api = Napi::Object::New(env);
  if (state->context) api.Set("version", tf.TF_Version());
  api.Set("threads", tf.threads);
  api.Set("exchange", state->exchange_array.Value());
  DefineConstants(api);
  Define<CreateTensor, kAlone>(api, "createTensor", state);
  Define<AllocateTensor, kAlone>(api, "allocateTensor", state);
  Define<BorrowBytes, kAlone>(api, "borrowBytes", state);
  Define<ViewTensor>(api, "viewTensor", state);
  Define<DeleteTensor, kAlone>(api, "deleteTensor", state);
  Define<TensorDataSync, kAlone>(api, "tensorDataSync", state);
  Define<LendTensor, kAlone>(api, "lendTensor", state);
  Define<TensorStringsSync>(api, "tensorStringsSync", state);
  Define<GetNumOfTensors, kAlone>(api, "getNumOfTensors", state);
  Define<PrepareOp>(api, "prepareOp", state);
  Define<DeleteOp>(api, "deleteOp", state);
  Define<CheckShapes>(api, "checkShapes", state);
  Define<ExecuteOp>(api, "executeOp", state);
  Define<ExecuteOpAsync>(api, "executeOpAsync", state);
  Define<CancelJob, kAlone>(api, "cancelJob", state);
  Define<AddFunction>(api, "addFunction", state);
  Define<RemoveFunction>(api, "removeFunction", state);
  Define<ClearKernelCache>(api, "clearKernelCache", state);
  Define<StartKernels, kAlone>(api, "startKernels", state);
  Define<ReplaySync, kAlone>(api, "replay", state);
  Define<ReplayAsync, kAlone>(api, "replayAsync", state);
  Define<PauseReplay, kAlone>(api, "pauseReplay", state);
  Define<LoadSavedModel>(api, "loadSavedModel", state);
  Define<RunSavedModel>(api, "runSavedModel", state);
  Define<DeleteSavedModel>(api, "deleteSavedModel", state);
  Define<GetNumOfSavedModels, kAlone>(api, "getNumOfSavedModels", state);
  Define<IsStarted, kAlone>(api, "isStarted", state);
  Define<IsUsingGpuDevice, kAlone>(api, "isUsingGpuDevice", state);
  Define<GetOpList>(api, "getOpList", state);
  Define<GetKernelList>(api, "getKernelList", state);
  Define<LoadOpLibrary>(api, "loadOpLibrary", state);
  Define<ListDevices>(api, "listDevices", state);
  Define<DeviceOfTensor>(api, "deviceOfTensor", state);
  Define<CopyToDevice>(api, "copyToDevice", state);
  Define<ReshapeOnDevice>(api, "reshapeOnDevice", state);
  Define<FetchTensor>(api, "fetchTensor", state);
  Define<SetTf32>(api, "setTf32", state);
  Define<OpenContext>(api, "openContext", state);
  Define<StartServer>(api, "startServer", state);
  Define<JoinCluster>(api, "joinCluster", state);
  return api;
}

// The rest of the API exists only on the object that this returns, so none of it can be called
// before a library has been chosen.
Napi::Object OpenApi(Args args) {
  const Napi::Env env = args.Env();
  const bool is_open = ChooseLibrary(
      ToText(args[0]), std::max<int>(ToCount(args[1], kMaxThreads), 1), args[3].ToBoolean());
  auto* state = env.GetInstanceData<Environment>();
  if (!state) {
    const Napi::Value config = ToFunction(args[2]).Call({Napi::Number::New(env, tf.threads)});
    state = new Environment(env, ToByteString(config), is_open);
    env.SetInstanceData(state);
  }
  if (is_open) state->Start();
  return ApiOf(env, state);
}

Napi::Value Open(Args args) {
  return Call(args.Env(), [&] { return OpenApi(args); });
}

void SetVariable(Args args) {
  SetEnvironment(args[0].ToString().Utf8Value().c_str(), args[1].ToString().Utf8Value().c_str());
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  StayLoaded();
  exports.Set("cpuRunsPackagedLibrary", CpuRunsPackagedLibrary());
  exports.Set("open", Napi::Function::New<Open>(env, "open"));
  exports.Set("probeCudaDriver", Napi::Function::New<ProbeCudaDriver>(env));
  exports.Set("canOpenLibrary", Napi::Function::New<CanOpenLibrary>(env));
  exports.Set("setEnvironment", Napi::Function::New<SetVariable>(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(tfn, Init)

}  // namespace tfn
