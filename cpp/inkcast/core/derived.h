#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace inkcast {

/// Holds things that are computed from an immutable owner when first asked for, one of each type.
class DerivedCache {
 public:
  /// The `T(owner)` of this cache. Threads that ask at the same time wait for one computation.
  template <class T, class Owner>
  const T& get(const Owner& owner) const {
    Entry& entry = find(typeid(T));
    const std::scoped_lock lock(entry.mutex);
    if (!entry.value) entry.value = std::make_shared<const T>(owner);
    return *static_cast<const T*>(entry.value.get());
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const void> value;
  };

  Entry& find(std::type_index type) const {
    const std::scoped_lock lock(mutex_);
    return entries_[type];
  }

  mutable std::mutex mutex_;
  mutable std::map<std::type_index, Entry> entries_;
};

}  // namespace inkcast
