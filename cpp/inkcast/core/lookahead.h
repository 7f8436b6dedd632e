#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "inkcast/core/parallel.h"

namespace inkcast {

/// Memory that this thread will read next. A loop that is busy with arithmetic fetches it a little
/// at a time, which costs less than waiting for all of it. It is only a hint, and is never read.
class Lookahead {
 public:
  Lookahead() : left_(pending) {}
  ~Lookahead() { pending = left_; }
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;

  template <class T>
  static void expect(const T* object) {
    pending = std::as_bytes(std::span(object, object != nullptr ? 1 : 0));
  }

  void fetch_some() {
    constexpr std::size_t kLine = 64;
    if (left_.size() < 2 * kLine) return;
    __builtin_prefetch(left_.data(), 0, 2);
    __builtin_prefetch(&left_[kLine], 0, 2);
    left_ = left_.subspan(2 * kLine);
  }

 private:
  static inline thread_local std::span<const std::byte> pending;
  std::span<const std::byte> left_;
};

/// How many of `count` items a thread should take at once, so that it knows which comes next.
inline std::size_t lookahead_grain(std::size_t count) {
  return std::clamp<std::size_t>(count / 64 / thread_count(), 1, 8);
}

}  // namespace inkcast
