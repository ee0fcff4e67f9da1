// Checked conversions between JavaScript's values and ours.
#pragma once

#include <napi.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "error.h"

namespace tfn {

inline double ToNumber(Napi::Value value) {
  double number;
  if (napi_get_value_double(value.Env(), value, &number) != napi_ok) Invalid("Expected a number.");
  return number;
}

// A whole number from 0 to `limit`.
inline int64_t ToCount(Napi::Value value, double limit = 0x1p53) {
  const double number = ToNumber(value);
  if (!(number >= 0 && number <= limit) || number != std::floor(number)) {
    Invalid("Expected a whole number from 0 to " + std::to_string(static_cast<int64_t>(limit)) +
            ", but got " + value.ToString().Utf8Value() + ".");
  }
  return static_cast<int64_t>(number);
}

// A string that is safe to hand to C.
inline std::string ToText(Napi::Value value) {
  if (!value.IsString()) Invalid("Expected a string.");
  std::string text = value.As<Napi::String>();
  if (text.find('\0') != std::string::npos) Invalid("A name or path cannot hold a NUL character.");
  return text;
}

// The bytes of a typed array, in place. They are valid until JavaScript next runs.
inline std::span<char> ToBytes(Napi::Value value) {
  if (!value.IsTypedArray()) Invalid("Expected a typed array.");
  void* data;
  napi_get_typedarray_info(value.Env(), value, nullptr, nullptr, &data, nullptr, nullptr);
  return {static_cast<char*>(data), value.As<Napi::TypedArray>().ByteLength()};
}

inline std::string ToByteString(Napi::Value value) {
  const std::span<char> bytes = ToBytes(value);
  return {bytes.begin(), bytes.end()};
}

inline Napi::Function ToFunction(Napi::Value value) {
  if (!value.IsFunction()) Invalid("Expected a function.");
  return value.As<Napi::Function>();
}

template <typename Convert>
auto ToVector(Napi::Value value, Convert convert) {
  if (!value.IsArray()) Invalid("Expected an array.");
  const auto array = value.As<Napi::Array>();
  std::vector<decltype(convert(value))> items;
  for (uint32_t i = 0, length = array.Length(); i < length; ++i) {
    items.push_back(convert(array.Get(i)));
  }
  return items;
}

inline Napi::Uint8Array FromBytes(Napi::Env env, const void* data, size_t size) {
  auto array = Napi::Uint8Array::New(env, size);
  if (size > 0) std::memcpy(array.Data(), data, size);
  return array;
}

inline Napi::Float64Array FromNumbers(Napi::Env env, std::span<const double> numbers) {
  auto array = Napi::Float64Array::New(env, numbers.size());
  std::ranges::copy(numbers, array.Data());
  return array;
}

inline Napi::Error FromError(Napi::Env env, const Error& error) {
  Napi::Error result = Napi::Error::New(env, error.what());
  result.Set("status", Napi::Number::New(env, error.code()));
  return result;
}

}  // namespace tfn
