#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "inkcast/core/parallel.h"

namespace inkcast {

/// Asks for memory to be brought near, all at once.
template <class T, std::size_t kCount>
[[gnu::always_inline]] inline void prefetch(std::span<T, kCount> items) {
  const auto bytes = std::as_bytes(items);
  for (std::size_t at = 0; at < bytes.size(); at += 64) __builtin_prefetch(&bytes[at], 0, 2);
}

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
    constexpr std::size_t kAtOnce = 3 * 64;
    if (left_.size() < kAtOnce) return;
    prefetch(left_.first<kAtOnce>());
    left_ = left_.subspan(kAtOnce);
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
