#pragma once

#include <cstddef>
#include <functional>

namespace inkcast {

/// Calls `body(begin, end)` on pieces of [0, count), each at most `grain` long and starting at a
/// multiple of it, on all cores. An exception in one piece stops the others and is rethrown here.
/// Calls may nest.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body);

/// Calls `body(i)` for each i in [0, count).
template <class Body>
void parallel_for(std::size_t count, std::size_t grain, const Body& body) {
  parallel_ranges(count, grain, [&body](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) body(i);
  });
}

/// Runs code that uses oneTBB itself (Embree's builders, tbb::parallel_sort) in inkcast's arena.
/// In a forked child, where TBB has no workers, it runs on the calling thread alone.
void in_arena(const std::function<void()>& work);

/// The number of threads in use: all that the process may run on, or INKCAST_THREADS.
int thread_count();

/// While one exists, parallel work started by this thread calls `check` on this thread about 20
/// times a second. `check` stops the work by throwing.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> check);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  friend void poll_interrupt();
  std::function<void()> check_;
  InterruptScope* outer_;
  double next_check_;
};

/// Gives this thread's InterruptScope its turn. Long serial loops call it now and then.
void poll_interrupt();

}  // namespace inkcast
