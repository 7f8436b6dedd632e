#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace inkcast {

/// Recycles objects of one type. A frame's worth of fresh memory would cost more in page faults
/// than its rays do. At most kKeptBytes wait for reuse.
template <class T>
class Pool {
 public:
  struct Return {
    void operator()(T* object) const { instance().give_back(object); }
  };
  using Handle = std::unique_ptr<T, Return>;

  /// An object that is new, or in whatever state its last user left it.
  static Handle take() {
    T* object = nullptr;
    instance().with_lock([&](std::vector<T*>& idle) {
      if (idle.empty()) return;
      object = idle.back();
      idle.pop_back();
    });
    return Handle(object != nullptr ? object : new T);
  }

 private:
  static constexpr std::size_t kKeptBytes = std::size_t{48} << 20U;

  static Pool& instance() {
    static Pool* const pool = new Pool;  // Never destroyed, as handles may outlive statics.
    return *pool;
  }

  void give_back(T* object) {
    with_lock([&](std::vector<T*>& idle) {
      if (idle.size() * sizeof(T) >= kKeptBytes) return;
      idle.push_back(object);
      object = nullptr;
    });
    delete object;
  }

  /// Gives up rather than wait long, so a lock that a fork left held only costs the recycling.
  template <class Work>
  void with_lock(const Work& work) {
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (busy_.load(std::memory_order_relaxed) || busy_.exchange(true)) continue;
      work(idle_);
      busy_.store(false, std::memory_order_release);
      return;
    }
  }

  Pool() { idle_.reserve(kKeptBytes / sizeof(T) + 1); }

  std::atomic<bool> busy_ = false;
  std::vector<T*> idle_;
};

}  // namespace inkcast
