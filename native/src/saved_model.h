// SavedModels as libtensorflow's own loader runs them, in a session.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "id_table.h"
#include "job_pool.h"
#include "owned.h"
#include "tensor_table.h"

namespace tfn {

struct SavedModel {
  // Cancels the runs in progress, and refuses new ones.
  void Close() const { tf.TF_CloseSession(session.get(), Status()); }

  Owned<TF_Graph> graph;
  Owned<TF_Session> session;
};

// Shared, so that a model outlives the runs that were begun on it.
using SavedModelTable = IdTable<std::shared_ptr<SavedModel>>;

// The job's result is the model's id. `config` is a serialised ConfigProto.
std::unique_ptr<Job> NewLoadJob(SavedModelTable& models, std::string folder,
                                std::vector<std::string> tags, std::string config);

// Feeds and fetches are tensor names, such as "dense/BiasAdd:0". The job's result describes the
// fetched tensors.
std::unique_ptr<Job> NewRunJob(std::shared_ptr<SavedModel> model, TensorTable& tensors,
                               const std::vector<std::string>& feeds,
                               std::span<const double> feed_ids,
                               const std::vector<std::string>& fetches);

}  // namespace tfn
