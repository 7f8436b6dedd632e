#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace inkcast {

/// Gives storage that starts on a cache line and may be read for one line past its end, as SIMD
/// loads and Embree both do. It leaves plain numbers uninitialised.
template <class T>
struct PaddedAllocator {
  using value_type = T;
  static constexpr std::size_t kLine = 64;

  PaddedAllocator() = default;
  template <class U>
  explicit PaddedAllocator(const PaddedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T) + kLine, std::align_val_t{kLine}));
  }
  void deallocate(T* data, std::size_t /*count*/) {
    ::operator delete(data, std::align_val_t{kLine});
  }
  template <class U, class... Args>
  void construct(U* place, Args&&... args) {
    if constexpr (sizeof...(Args) == 0) {
      ::new (place) U;
    } else {
      ::new (place) U(std::forward<Args>(args)...);
    }
  }
  bool operator==(const PaddedAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, PaddedAllocator<T>>;

}  // namespace inkcast
