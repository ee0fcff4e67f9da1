cmake_minimum_required(VERSION 3.24)
project(tfn_addon CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(TENSORFLOW_INCLUDE_DIR "" CACHE PATH "The folder that holds tensorflow/c/c_api.h")

include(../kernels/kernels.cmake)
tfn_add_kernels(kernels SIMD SCALAR NARROW)

add_library(tfn MODULE
  src/addon.cc
  src/devices.cc
  src/host_tensor.cc
  src/job_pool.cc
  src/kernels.cc
  src/library.cc
  src/prepared_op.cc
  src/saved_model.cc
  src/system.cc
  src/tensor_table.cc
)
set_target_properties(tfn PROPERTIES PREFIX "" SUFFIX ".node")

# libtensorflow is opened at run time, so only its headers are needed here.
target_include_directories(tfn SYSTEM PRIVATE ${CMAKE_JS_INC} ${TENSORFLOW_INCLUDE_DIR})
target_compile_definitions(tfn PRIVATE NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_compile_options(tfn PRIVATE -Wall -Wextra -ffunction-sections -fdata-sections)
target_link_libraries(tfn PRIVATE kernels ${CMAKE_JS_LIB})

set(TFN_SANITIZE "" CACHE STRING "The one -march to build for, under AddressSanitizer and UBSan")

set(TFN_CROSS "" CACHE STRING "Node's name for the system, where Zig is the compiler")
set(exports "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

if(TFN_CROSS)
  target_compile_definitions(tfn PRIVATE NAPI_VERSION=8)
  target_compile_options(tfn PRIVATE -g0)
  target_compile_options(kernels PRIVATE -g0)
  target_link_options(tfn PRIVATE -s)
  if(TFN_CROSS STREQUAL "win32")
    target_link_libraries(tfn PRIVATE api-ms-win-core-synch-l1-2-0)
  elseif(TFN_CROSS STREQUAL "darwin")
    target_link_options(tfn PRIVATE -Wl,-undefined,dynamic_lookup -Wl,-dead_strip)
  else()
    target_link_options(tfn PRIVATE ${exports} -Wl,--gc-sections)
  endif()
elseif(TFN_SANITIZE)
  foreach(target tfn kernels)
    target_compile_definitions(${target} PRIVATE TFN_SANITIZE HWY_COMPILE_ONLY_STATIC)
    target_compile_options(${target} PRIVATE -march=${TFN_SANITIZE} -O1 -gline-tables-only
      -fsanitize=address,undefined -fsanitize-address-outline-instrumentation)
  endforeach()
  target_link_options(tfn PRIVATE -fsanitize=address,undefined -shared-libsan)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_libraries(tfn PRIVATE ${CMAKE_DL_LIBS})
  # A private C++ runtime lets the addon load beside whichever one Node has.
  target_link_options(tfn PRIVATE -static-libstdc++ -static-libgcc ${exports} -Wl,--gc-sections)
endif()
