// A custom op library with one op, Twice, written against TensorFlow's plug-in API.
#include <cstdint>

#include "tensorflow/c/c_api.h"

// conda-forge's package has these functions, but not their headers.
extern "C" {
void* TF_NewOpDefinitionBuilder(const char* name);
void TF_OpDefinitionBuilderAddInput(void* builder, const char* spec);
void TF_OpDefinitionBuilderAddOutput(void* builder, const char* spec);
void TF_RegisterOpDefinition(void* builder, TF_Status*);
void* TF_NewKernelBuilder(const char* op, const char* device, void* create,
                          void (*compute)(void* kernel, void* context), void* destroy);
void TF_RegisterKernelBuilder(const char* name, void* builder, TF_Status*);
void TF_GetInput(void* context, int index, TF_Tensor**, TF_Status*);
TF_Tensor* TF_AllocateOutput(void* context, int index, TF_DataType, const int64_t* dims, int rank,
                             size_t bytes, TF_Status*);
}

namespace {

void Compute(void*, void* context) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* x;
  TF_GetInput(context, 0, &x, status);
  TF_Tensor* y = TF_AllocateOutput(context, 0, TF_FLOAT, nullptr, 0, sizeof(float), status);
  *static_cast<float*>(TF_TensorData(y)) = 2 * *static_cast<float*>(TF_TensorData(x));
  TF_DeleteTensor(x);
  TF_DeleteTensor(y);
  TF_DeleteStatus(status);
}

__attribute__((constructor)) void Register() {
  TF_Status* status = TF_NewStatus();
  void* op = TF_NewOpDefinitionBuilder("Twice");
  TF_OpDefinitionBuilderAddInput(op, "x: float");
  TF_OpDefinitionBuilderAddOutput(op, "y: float");
  TF_RegisterOpDefinition(op, status);
  TF_RegisterKernelBuilder("Twice", TF_NewKernelBuilder("Twice", "CPU", nullptr, Compute, nullptr),
                           status);
  TF_DeleteStatus(status);
}

}  // namespace
