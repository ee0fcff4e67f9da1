# Configured by build.ts.
cmake_minimum_required(VERSION 3.28)
project(tfn_wasm CXX)
include(../kernels/kernels.cmake)

set(exports
  tfn_replay tfn_target tfn_vector_lanes tfn_malloc tfn_free tfn_stack_bytes __stack_pointer
  tfn_worker tfn_worker_trapped tfn_stop_workers tfn_thread_count)
list(TRANSFORM exports PREPEND -Wl,--export=)
set(stack_bytes 1048576)

# Atomic instructions are valid on unshared memory too, so one compilation serves both links.
function(add_modules level)
  tfn_add_kernels(${level})
  target_sources(${level} PRIVATE memory.cc)
  target_compile_definitions(${level} PRIVATE TFN_STACK_BYTES=${stack_bytes})
  target_compile_options(${level} PRIVATE
    -msimd128 -matomics -mbulk-memory -fno-unroll-loops -fno-threadsafe-statics
    -Werror=global-constructors -Wno-pragma-clang-attribute ${ARGN})
  foreach(module tfn-${level} tfn-${level}-threads)
    add_executable(${module} $<TARGET_OBJECTS:${level}>)
    set_target_properties(${module} PROPERTIES SUFFIX .wasm)
    target_link_options(${module} PRIVATE
      --no-entry --oformat=bare --profiling-funcs -O1 -nostdlib ${exports}
      -sSTACK_SIZE=${stack_bytes} -sINITIAL_MEMORY=2MB -sMAXIMUM_MEMORY=4GB -sALLOW_MEMORY_GROWTH
      -sIMPORTED_MEMORY -Wl,--stack-first -Wno-experimental)
    target_link_libraries(${module} PRIVATE -ldlmalloc -lc -lcompiler_rt)
  endforeach()
  # The single-threaded libc is enough: its maths has no state, and memory.cc locks its allocator.
  target_link_options(tfn-${level}-threads PRIVATE -Wl,--shared-memory,--no-check-features)
endfunction()

add_modules(simd)
# LLVM 21 contracts a * b + c with its operands in the wrong order, so runtime/simd.h fuses instead.
add_modules(relaxed -mrelaxed-simd -ffp-contract=off)
