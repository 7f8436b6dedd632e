#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace inkcast {

/// Memory that starts on a cache line. Large blocks ask for huge pages, since faulting in small
/// ones would take longer than filling them.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* data);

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
    return static_cast<T*>(allocate_aligned(count * sizeof(T) + kLine));
  }
  void deallocate(T* data, std::size_t /*count*/) { free_aligned(data); }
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
