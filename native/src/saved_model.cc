#include "saved_model.h"

#include <charconv>

namespace tfn {
namespace {

class LoadJob : public Job {
 public:
  LoadJob(SavedModelTable& models, std::string folder, std::vector<std::string> tags,
          std::string config)
      : models_(models),
        folder_(std::move(folder)),
        tags_(std::move(tags)),
        config_(std::move(config)) {}

  void Run() override {
    const Status status;
    const Owned<TF_SessionOptions> options(tf.TF_NewSessionOptions());
    tf.TF_SetConfig(options.get(), config_.data(), config_.size(), status);
    status.Check();
    std::vector<const char*> tags;
    for (const std::string& tag : tags_) tags.push_back(tag.c_str());
    model_->graph.reset(tf.TF_NewGraph());
    model_->session = status.Own(
        tf.TF_LoadSessionFromSavedModel(options.get(), nullptr, folder_.c_str(), tags.data(),
                                        tags.size(), model_->graph.get(), nullptr, status));
  }

  Napi::Value Result(Napi::Env env) override { return Napi::Number::New(env, models_.Add(model_)); }

 private:
  SavedModelTable& models_;
  std::string folder_;
  std::vector<std::string> tags_;
  std::string config_;
  std::shared_ptr<SavedModel> model_ = std::make_shared<SavedModel>();
};

TF_Output FindTensor(TF_Graph* graph, const std::string& name) {
  const size_t colon = name.rfind(':');
  TF_Output output{tf.TF_GraphOperationByName(graph, name.substr(0, colon).c_str()), 0};
  if (colon != std::string::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, output.index);
    if (parsed.ec != std::errc() || parsed.ptr != end) output.index = -1;
  }
  if (!output.oper || output.index < 0 || output.index >= tf.TF_OperationNumOutputs(output.oper)) {
    Invalid("The graph has no tensor named \"" + name + "\".");
  }
  if (tf.TF_OperationOutputType(output) == TF_RESOURCE) {
    Invalid("\"" + name + "\" is a resource, which cannot enter or leave a session.");
  }
  return output;
}

class RunJob : public Job {
 public:
  RunJob(std::shared_ptr<SavedModel> model, TensorTable& tensors,
         const std::vector<std::string>& feeds, std::span<const double> feed_ids,
         const std::vector<std::string>& fetches)
      : model_(std::move(model)), tensors_(tensors) {
    if (feeds.size() != feed_ids.size()) Invalid("Each feed needs one name and one tensor.");
    for (const auto& name : feeds) feeds_.push_back(FindTensor(model_->graph.get(), name));
    for (const auto& name : fetches) fetches_.push_back(FindTensor(model_->graph.get(), name));
    for (const double id : feed_ids) inputs_.push_back(tensors.Resolve(id));
  }

  void Run() override {
    const Status status;
    std::vector<TF_Tensor*> inputs;
    for (const auto& input : inputs_) inputs.push_back(input.get());
    std::vector<TF_Tensor*> fetched(fetches_.size());
    tf.TF_SessionRun(model_->session.get(), nullptr, feeds_.data(), inputs.data(), inputs.size(),
                     fetches_.data(), fetched.data(), fetched.size(), nullptr, 0, nullptr, status);
    const std::vector<Owned<TF_Tensor>> results(fetched.begin(), fetched.end());
    status.Check();
    for (const auto& result : results) {
      outputs_.push_back(status.Own(tf.TFE_NewTensorHandle(result.get(), status)));
    }
  }

  // A session can cancel only all of its runs, so Cancel leaves this one to finish.
  void Abort() override { model_->Close(); }

  Napi::Value Result(Napi::Env env) override { return FromNumbers(env, tensors_.Adopt(outputs_)); }

 private:
  std::shared_ptr<SavedModel> model_;
  TensorTable& tensors_;
  std::vector<TF_Output> feeds_;
  std::vector<TF_Output> fetches_;
  std::vector<Owned<TF_Tensor>> inputs_;
  Handles outputs_;
};

}  // namespace

std::unique_ptr<Job> NewLoadJob(SavedModelTable& models, std::string folder,
                                std::vector<std::string> tags, std::string config) {
  return std::make_unique<LoadJob>(models, std::move(folder), std::move(tags), std::move(config));
}

std::unique_ptr<Job> NewRunJob(std::shared_ptr<SavedModel> model, TensorTable& tensors,
                               const std::vector<std::string>& feeds,
                               std::span<const double> feed_ids,
                               const std::vector<std::string>& fetches) {
  return std::make_unique<RunJob>(std::move(model), tensors, feeds, feed_ids, fetches);
}

}  // namespace tfn
