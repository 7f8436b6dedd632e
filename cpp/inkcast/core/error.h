#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

namespace inkcast {

/// Bad input. Python sees a ValueError.
class Error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Throws an Error whose message is the given texts and integers, joined.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::string message;
  const auto append = [&message]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      message += std::to_string(part);
    } else {
      message += part;
    }
  };
  (append(parts), ...);
  throw Error(message);
}

}  // namespace inkcast
