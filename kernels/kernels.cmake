# Defines tfn_add_kernels(NAME KIND...): an object library of the SIMD, SCALAR or NARROW kernels, for
# whichever compiler is in use. Run tools/commands/generate.ts first. Set HWY_INCLUDE_DIR, or let
# CMake find Highway.
set(TFN_KERNELS_DIR ${CMAKE_CURRENT_LIST_DIR})
include(${TFN_KERNELS_DIR}/build/sources.gen.cmake)
find_path(HWY_INCLUDE_DIR hwy/highway.h REQUIRED)

function(tfn_add_kernels name)
  add_library(${name} OBJECT)
  list(TRANSFORM ARGN REPLACE "(.+)" "TFN_\\1_SOURCES" OUTPUT_VARIABLE lists)
  foreach(source IN LISTS ${lists})
    set(path ${TFN_KERNELS_DIR}/${source})
    target_sources(${name} PRIVATE ${path})
    if(NOT source IN_LIST TFN_SCALAR_SOURCES)
      set_source_files_properties(${path} PROPERTIES
        COMPILE_DEFINITIONS "HWY_TARGET_INCLUDE=\"${source}\"")
    elseif(EMSCRIPTEN)
      set_source_files_properties(${path} PROPERTIES COMPILE_OPTIONS -Os)
    endif()
  endforeach()

  target_compile_features(${name} PUBLIC cxx_std_20)
  set_target_properties(${name} PROPERTIES CXX_SCAN_FOR_MODULES OFF CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${name}
    PUBLIC ${TFN_KERNELS_DIR}/include
    PRIVATE ${TFN_KERNELS_DIR} ${TFN_KERNELS_DIR}/build)
  # -fwrapv: TensorFlow's integers wrap around.
  target_compile_options(${name} PRIVATE
    -O2 -Wall -Wno-pragma-clang-attribute -fno-exceptions -fno-rtti -fno-strict-aliasing -fno-math-errno -fwrapv
    -idirafter${HWY_INCLUDE_DIR})
  target_compile_definitions(${name} PRIVATE NDEBUG
    "HWY_DISABLED_TARGETS=~(HWY_WASM|HWY_SSE4|HWY_AVX2|HWY_AVX3|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR)")
  if(EMSCRIPTEN)
    return()
  endif()

  # Only an explicit MulAdd fuses, so scalar code rounds as it does in WebAssembly.
  target_compile_options(${name} PRIVATE -ffp-contract=off -fPIC)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(${name} PRIVATE -msse4.2)
    target_compile_definitions(${name} PRIVATE HWY_DISABLE_PCLMUL_AES)
  endif()
endfunction()
