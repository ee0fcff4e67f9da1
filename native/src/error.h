#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

#include "tensorflow/c/tf_status.h"

namespace tfn {

// A failure with one of TensorFlow's status codes. It reaches JavaScript as an Error whose
// `status` is that code.
class Error : public std::runtime_error {
 public:
  Error(TF_Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  TF_Code code() const { return code_; }

 private:
  TF_Code code_;
};

[[noreturn]] inline void Invalid(const std::string& message) {
  throw Error(TF_INVALID_ARGUMENT, message);
}

// Runs `body`. Running out of memory or threads comes out as an Error like any other.
template <typename Body>
auto Guarded(Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    throw Error(TF_RESOURCE_EXHAUSTED, "Out of memory.");
  } catch (const std::length_error&) {
    throw Error(TF_RESOURCE_EXHAUSTED, "Out of memory.");
  } catch (const std::system_error& error) {
    throw Error(TF_RESOURCE_EXHAUSTED, error.what());
  }
}

}  // namespace tfn
