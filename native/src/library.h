#pragma once

#include <string>

#include "system.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/c_api_experimental.h"

#define TFN_C_API(X)                    \
  X(TF_CloseSession)                    \
  X(TF_DataTypeSize)                    \
  X(TF_DeleteBuffer)                    \
  X(TF_DeleteDeviceList)                \
  X(TF_DeleteGraph)                     \
  X(TF_DeleteLibraryHandle)             \
  X(TF_DeleteSession)                   \
  X(TF_DeleteSessionOptions)            \
  X(TF_DeleteShapeAndTypeList)          \
  X(TF_DeleteStatus)                    \
  X(TF_DeleteTensor)                    \
  X(TF_DeviceListCount)                 \
  X(TF_DeviceListType)                  \
  X(TF_GetAllOpList)                    \
  X(TF_GetAllRegisteredKernels)         \
  X(TF_GetCode)                         \
  X(TF_GetOpList)                       \
  X(TF_GraphOperationByName)            \
  X(TF_LoadLibrary)                     \
  X(TF_LoadSessionFromSavedModel)       \
  X(TF_Message)                         \
  X(TF_NewGraph)                        \
  X(TF_NewSessionOptions)               \
  X(TF_NewStatus)                       \
  X(TF_NewTensor)                       \
  X(TF_OperationNumOutputs)             \
  X(TF_OperationOutputType)             \
  X(TF_SessionRun)                      \
  X(TF_SetConfig)                       \
  X(TF_SetStatus)                       \
  X(TF_StringCopy)                      \
  X(TF_StringDealloc)                   \
  X(TF_StringGetDataPointer)            \
  X(TF_StringGetSize)                   \
  X(TF_StringInit)                      \
  X(TF_TensorBitcastFrom)               \
  X(TF_TensorData)                      \
  X(TF_TensorElementCount)              \
  X(TF_TensorType)                      \
  X(TF_Version)                         \
  X(TFE_CancellationManagerStartCancel) \
  X(TFE_ContextAddFunctionDef)          \
  X(TFE_ContextClearCaches)             \
  X(TFE_ContextListDevices)             \
  X(TFE_ContextOptionsSetConfig)        \
  X(TFE_ContextRemoveFunction)          \
  X(TFE_DeleteCancellationManager)      \
  X(TFE_DeleteContext)                  \
  X(TFE_DeleteContextOptions)           \
  X(TFE_DeleteOp)                       \
  X(TFE_DeleteTensorHandle)             \
  X(TFE_Execute)                        \
  X(TFE_InferShapes)                    \
  X(TFE_NewCancellationManager)         \
  X(TFE_NewContext)                     \
  X(TFE_NewContextOptions)              \
  X(TFE_NewOp)                          \
  X(TFE_OpAddInput)                     \
  X(TFE_OpGetFlatInputCount)            \
  X(TFE_OpSetAttrValueProto)            \
  X(TFE_OpSetCancellationManager)       \
  X(TFE_OpSetDevice)                    \
  X(TFE_TensorHandleDataType)           \
  X(TFE_TensorHandleDim)                \
  X(TFE_TensorHandleNumDims)            \
  X(TFE_TensorHandleResolve)

namespace tfn {

// The part of libtensorflow's C API that the addon calls. A process holds one copy of the
// library, so this table is all that Node environments share; it never changes once filled.
struct Library {
#define TFN_DECLARE(name) decltype(&::name) name;
  TFN_C_API(TFN_DECLARE)
#undef TFN_DECLARE
  // The header overloads this one for C++, so decltype cannot name it.
  TFE_TensorHandle* (*TFE_NewTensorHandle)(const TF_Tensor*, TF_Status*);

  void* handle;
  // TensorFlow sizes its one pool of compute threads on first use, for the whole process.
  int threads;
};

extern Library tf;

// Fixes the process's library and `tf.threads`, unless an earlier call did. The library is opened
// at once, unless it `is_sound` (known to load, and to have no GPU) and nothing in the process is
// in its way. Returns whether it is open. An empty path means that there is none.
bool ChooseLibrary(const std::string& path, int threads, bool is_sound);

// Fills the rest of `tf` from the chosen library, unless an earlier call did.
void OpenLibrary();

// Whether the CPU reaches x86-64-v3, which the packaged library needs. True on other CPU families.
bool CpuRunsPackagedLibrary();

}  // namespace tfn
