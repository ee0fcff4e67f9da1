# Configured by build.ts.
cmake_minimum_required(VERSION 3.28)
project(tfn_wasm CXX)
include(../kernels/kernels.cmake)

set(exports
  tfn_replay tfn_target tfn_vector_lanes tfn_malloc tfn_free tfn_stack_bytes __stack_pointer
  tfn_worker tfn_worker_trapped tfn_recall_workers tfn_stop_workers tfn_thread_count)
list(TRANSFORM exports PREPEND -Wl,--export=)
set(stack_bytes 1048576)

# Atomic instructions are valid on unshared memory too, so one compilation serves both links.
function(add_modules level)
  tfn_add_kernels(${level} SIMD SCALAR)
  tfn_add_kernels(narrow-${level} NARROW)
  target_sources(narrow-${level} PRIVATE narrow.cc)
  target_compile_options(narrow-${level} PRIVATE -fPIC)
  target_sources(${level} PRIVATE memory.cc)
  target_compile_definitions(${level} PRIVATE TFN_STACK_BYTES=${stack_bytes})
  foreach(objects ${level} narrow-${level})
    target_compile_options(${objects} PRIVATE
      -msimd128 -matomics -mbulk-memory -fno-unroll-loops -fno-threadsafe-statics
      -Werror=global-constructors -Wno-pragma-clang-attribute ${ARGN})
  endforeach()
  foreach(module tfn-narrow-${level} tfn-narrow-${level}-threads)
    add_executable(${module} $<TARGET_OBJECTS:narrow-${level}>)
    set_target_properties(${module} PROPERTIES SUFFIX .wasm)
    target_link_options(${module} PRIVATE
      -sSIDE_MODULE=2 --oformat=bare --profiling-funcs -O1 -nostdlib -Wl,--export=tfn_link
      -Wl,--max-memory=4294967296 -Wno-experimental)
  endforeach()
  # build.ts lists here what the narrow module imports.
  set(wanted ${CMAKE_BINARY_DIR}/narrow-${level}-imports.txt)
  foreach(module tfn-${level} tfn-${level}-threads)
    add_executable(${module} $<TARGET_OBJECTS:${level}>)
    set_target_properties(${module} PROPERTIES SUFFIX .wasm LINK_DEPENDS ${wanted})
    target_link_options(${module} PRIVATE
      -Wl,@${wanted} -Wl,--export-table,--growable-table
      --no-entry --oformat=bare --profiling-funcs -O1 -nostdlib ${exports}
      -sSTACK_SIZE=${stack_bytes} -sINITIAL_MEMORY=2MB -sMAXIMUM_MEMORY=4GB -sALLOW_MEMORY_GROWTH
      -sIMPORTED_MEMORY -Wl,--stack-first -Wno-experimental)
    # c_optz has a pow and a log that need no tables, which do not compress.
    target_link_libraries(${module} PRIVATE -ldlmalloc -lc_optz -lc -lcompiler_rt)
  endforeach()
  # The single-threaded libc is enough: its maths has no state, and memory.cc locks its allocator.
  foreach(module tfn-${level}-threads tfn-narrow-${level}-threads)
    target_link_options(${module} PRIVATE -Wl,--shared-memory,--no-check-features)
  endforeach()
endfunction()

add_modules(simd)
# LLVM 21 contracts a * b + c with its operands in the wrong order, so runtime/simd.h fuses instead.
add_modules(relaxed -mrelaxed-simd -ffp-contract=off)
