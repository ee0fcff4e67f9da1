#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host_tensor.h"
#include "job_pool.h"
#include "owned.h"
#include "tensor_table.h"

namespace tfn {

// A worker runs an op after TFE_Execute has returned. This waits for a result, or throws its error.
void AwaitTensor(TFE_TensorHandle* handle, const Status& status);

// An op or function together with its attributes, ready to run on any inputs.
class PreparedOp {
 public:
  struct Signature {
    std::string name;
    std::vector<std::string> attr_names;
    // Serialised AttrValue messages, the one form that carries every kind of attribute.
    std::vector<std::string> attr_values;
    size_t num_inputs;
    size_t num_outputs;
    // Empty where the host's CPU is the only choice.
    std::string device;
  };

  PreparedOp(TFE_Context* context, Signature signature);

  size_t num_inputs() const { return signature_.num_inputs; }

  // Returns the outputs' descriptions, as TensorTable::Adopt does.
  std::span<const double> Run(TensorTable& tensors, std::span<const double> input_ids);

  // Throws what TensorFlow's shape function for the op would say while building a graph.
  void CheckShapes(std::vector<std::optional<Shape>> input_shapes) const;

  // The job holds its own references to the inputs.
  std::unique_ptr<Job> NewJob(TensorTable& tensors, std::span<const double> input_ids) const;

 private:
  Owned<TFE_Op> NewOp() const;
  void AddInputs(TFE_Op* op, TensorTable& tensors, std::span<const double> input_ids) const;

  TFE_Context* context_;
  Signature signature_;
  Status status_;
  // Kept between runs: an op remembers its attributes and their hash, but lets go of its inputs.
  Owned<TFE_Op> idle_op_;
};

}  // namespace tfn
