#include "prepared_op.h"

#include "private_executor.h"

namespace tfn {
namespace {

Handles Execute(TFE_Op* op, size_t num_outputs, const Status& status) {
  // TFE_Execute wants somewhere to write even when there are no outputs.
  std::vector<TFE_TensorHandle*> outputs(num_outputs + 1);
  int count = num_outputs;
  tf.TFE_Execute(op, outputs.data(), &count, status);
  status.Check();
  Handles handles(outputs.begin(), outputs.begin() + count);
  if (handles.size() != num_outputs) Invalid("The op gave fewer outputs than it was prepared for.");
  return handles;
}

class OpJob : public Job {
 public:
  OpJob(Owned<TFE_Op> op, TensorTable& tensors, size_t num_outputs,
        std::unique_ptr<PrivateExecutor> executor)
      : executor_(std::move(executor)),
        op_(std::move(op)),
        tensors_(tensors),
        num_outputs_(num_outputs) {
    tf.TFE_OpSetCancellationManager(op_.get(), cancellation_.get(), status_);
    status_.Check();
  }

  void Run() override {
    outputs_ = Execute(op_.get(), num_outputs_, status_);
    for (const auto& output : outputs_) AwaitTensor(output.get(), status_);
  }
  void Cancel() override { tf.TFE_CancellationManagerStartCancel(cancellation_.get()); }
  Napi::Value Result(Napi::Env env) override { return FromNumbers(env, tensors_.Adopt(outputs_)); }

 private:
  Owned<TFE_CancellationManager> cancellation_{tf.TFE_NewCancellationManager()};
  std::unique_ptr<PrivateExecutor> executor_;
  Owned<TFE_Op> op_;
  TensorTable& tensors_;
  size_t num_outputs_;
  Status status_;
  Handles outputs_;
};

}  // namespace

void AwaitTensor(TFE_TensorHandle* handle, const Status& status) {
  tf.TFE_TensorHandleNumDims(handle, status);
  status.Check();
}

PreparedOp::PreparedOp(TFE_Context* context, Signature signature)
    : context_(context), signature_(std::move(signature)) {
  if (signature_.attr_names.size() != signature_.attr_values.size()) {
    Invalid("Each attribute needs one name and one value.");
  }
  idle_op_ = NewOp();
}

std::span<const double> PreparedOp::Run(TensorTable& tensors, std::span<const double> input_ids) {
  // An op that failed may still hold inputs, so only a success puts it back.
  Owned<TFE_Op> op = idle_op_ ? std::move(idle_op_) : NewOp();
  AddInputs(op.get(), tensors, input_ids);
  Handles outputs = Execute(op.get(), signature_.num_outputs, status_);
  // An op that TensorFlow swapped for oneDNN's holds its inputs too.
  if (tf.TFE_OpGetFlatInputCount(op.get(), status_) == 0) idle_op_ = std::move(op);
  if (!signature_.device.empty()) {
    for (const auto& output : outputs) AwaitTensor(output.get(), status_);
  }
  return tensors.Adopt(outputs);
}

void PreparedOp::CheckShapes(std::vector<std::optional<Shape>> input_shapes) const {
  if (input_shapes.size() != num_inputs()) Invalid("Each input needs one shape.");
  std::vector<TF_ShapeAndType> items;
  for (std::optional<Shape>& shape : input_shapes) {
    const int rank = shape ? static_cast<int>(shape->size()) : -1;
    items.push_back({rank, shape ? shape->data() : nullptr, TF_FLOAT});
  }
  TF_ShapeAndTypeList inputs{static_cast<int>(items.size()), items.data()};
  TF_ShapeAndTypeList* outputs = nullptr;
  tf.TFE_InferShapes(NewOp().get(), &inputs, nullptr, nullptr, nullptr, &outputs, nullptr, status_);
  if (outputs) tf.TF_DeleteShapeAndTypeList(outputs);
  status_.Check();
}

std::unique_ptr<Job> PreparedOp::NewJob(TensorTable& tensors,
                                        std::span<const double> input_ids) const {
  const bool is_remote = signature_.device.starts_with("/job:worker/");
  auto executor = is_remote ? std::make_unique<PrivateExecutor>() : nullptr;
  Owned<TFE_Op> op = executor ? executor->NewOp(context_, [this] { return NewOp(); }) : NewOp();
  AddInputs(op.get(), tensors, input_ids);
  return std::make_unique<OpJob>(std::move(op), tensors, signature_.num_outputs,
                                 std::move(executor));
}

Owned<TFE_Op> PreparedOp::NewOp() const {
  auto op = status_.Own(tf.TFE_NewOp(context_, signature_.name.c_str(), status_));
  if (!signature_.device.empty()) {
    tf.TFE_OpSetDevice(op.get(), signature_.device.c_str(), status_);
    status_.Check();
  }
  for (size_t i = 0; i < signature_.attr_names.size(); ++i) {
    const std::string& value = signature_.attr_values[i];
    tf.TFE_OpSetAttrValueProto(op.get(), signature_.attr_names[i].c_str(), value.data(),
                               value.size(), status_);
    status_.Check();
  }
  return op;
}

void PreparedOp::AddInputs(TFE_Op* op, TensorTable& tensors,
                           std::span<const double> input_ids) const {
  if (input_ids.size() != num_inputs()) {
    Invalid("Expected " + std::to_string(num_inputs()) + " inputs, but got " +
            std::to_string(input_ids.size()) + ".");
  }
  for (const double id : input_ids) {
    tf.TFE_OpAddInput(op, tensors.Get(id), status_);
    status_.Check();
  }
}

}  // namespace tfn
