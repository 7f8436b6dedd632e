#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace inkcast {

/// For `derived`, where what is computed also depends on a setting: keeps the last few results.
template <class Setting, class Value>
class Recent {
 public:
  template <class Owner>
  explicit Recent(const Owner& /*owner*/) {}

  template <class Make>
  std::shared_ptr<const Value> get(const Setting& setting, const Make& make) const {
    constexpr std::size_t kKept = 4;
    const std::scoped_lock lock(mutex_);
    for (const auto& [known, value] : entries_) {
      if (known == setting) return value;
    }
    auto made = std::make_shared<const Value>(make());
    if (entries_.size() == kKept) entries_.erase(entries_.begin());
    entries_.emplace_back(setting, made);
    return made;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<Setting, std::shared_ptr<const Value>>> entries_;
};

}  // namespace inkcast
