#include "inkcast/core/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <pthread.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

namespace inkcast {
namespace {

constexpr double kCheckInterval = 0.05;  // seconds
constexpr double kForkPatience = 0.2;    // seconds

thread_local InterruptScope* current_scope = nullptr;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int wanted_threads() {
  const int available = tbb::info::default_concurrency();
  const char* text = std::getenv("INKCAST_THREADS");
  const long asked = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return asked > 0 ? static_cast<int>(std::min<long>(asked, available)) : available;
}

/// Subnormal numbers are slow and never matter here. Every thread flushes them alike, and only
/// while it works for us, since the mode would change other libraries' results.
class FlushSubnormals {
#ifdef __SSE2__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | kFlushToZero | kSubnormalsAreZero); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  static constexpr unsigned kFlushToZero = 0x8000;
  static constexpr unsigned kSubnormalsAreZero = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

/// A thread's first exception allocates the C++ runtime's thread-local data, and glibc aborts if it
/// cannot. So that must happen before a bad_alloc is thrown.
void prepare_to_throw() {
  [[maybe_unused]] const std::exception_ptr none = std::current_exception();
}

/// Counts the workers inside an arena.
class Headcount : public tbb::task_scheduler_observer {
 public:
  explicit Headcount(tbb::task_arena& arena) : task_scheduler_observer(arena) { observe(true); }
  void on_scheduler_entry(bool worker) override {
    prepare_to_throw();
    workers += worker ? 1 : 0;
  }
  void on_scheduler_exit(bool worker) override { workers -= worker ? 1 : 0; }
  std::atomic<int> workers = 0;
};

/// TBB does not support fork: a child has its bookkeeping but not its threads. So a fork waits for
/// the workers to fall asleep, when they hold no lock, and the child never asks for one again.
struct Arenas {
  int threads = wanted_threads();
  tbb::task_arena shared{threads};
  tbb::task_arena solitary{1};
  Headcount headcount{shared};
  std::recursive_mutex solitary_turn;
  bool forked = false;
};

Arenas& arenas() {
  // Never destroyed: TBB may be gone by the time static destructors run.
  static Arenas* const instance = [] {
    auto* made = new Arenas;
    made->solitary.initialize();
    const auto let_workers_sleep = [] {
      const double deadline = now() + kForkPatience;
      do {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      } while (arenas().headcount.workers > 0 && now() < deadline);
    };
    pthread_atfork(let_workers_sleep, nullptr, [] { arenas().forked = true; });
    return made;
  }();
  return *instance;
}

/// TBB never replaces a worker that it could not start, so this fails before TBB can.
void require_room_for_stacks(int threads) {
  static std::atomic<bool> passed = false;
  if (passed) return;
  using Control = tbb::global_control;
  const std::size_t bytes = 2 * Control::active_value(Control::thread_stack_size) * threads;
  void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) throw std::bad_alloc();
  munmap(room, bytes);
  passed = true;
}

}  // namespace

int thread_count() { return arenas().forked ? 1 : arenas().threads; }

void in_arena(const std::function<void()>& work) {
  Arenas& all = arenas();
  if (all.forked) {
    const std::scoped_lock turn(all.solitary_turn);
    all.solitary.execute(work);
    return;
  }
  require_room_for_stacks(all.threads);
  // Isolation keeps a waiting thread out of unrelated tasks, which might want a lock that it holds.
  all.shared.execute([&work] { tbb::this_task_arena::isolate(work); });
}

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t pieces = (count + grain - 1) / grain;
  std::atomic<std::size_t> next = 0;
  std::exception_ptr error;
  std::atomic_flag failed;
  // Every thread draws pieces from one queue, so the caller, who polls, is busy until the end.
  const auto drain = [&] {
    try {
      for (std::size_t piece = next++; piece < pieces; piece = next++) {
        poll_interrupt();
        [[maybe_unused]] const FlushSubnormals flush;
        body(piece * grain, std::min(count, (piece + 1) * grain));
      }
    } catch (...) {
      next = pieces;
      if (!failed.test_and_set()) error = std::current_exception();
    }
  };
  const auto threads = std::min<std::size_t>(pieces, thread_count());
  if (threads <= 1) {
    drain();
  } else {
    in_arena([&] {
      tbb::parallel_for(std::size_t{0}, threads, [&](std::size_t /*thread*/) { drain(); });
    });
  }
  if (error) std::rethrow_exception(error);
}

InterruptScope::InterruptScope(std::function<void()> check)
    : check_(std::move(check)),
      outer_(std::exchange(current_scope, this)),
      next_check_(now() + kCheckInterval) {
  prepare_to_throw();
}

InterruptScope::~InterruptScope() { current_scope = outer_; }

void poll_interrupt() {
  InterruptScope* scope = current_scope;
  if (scope == nullptr || now() < scope->next_check_) return;
  scope->check_();
  scope->next_check_ = now() + kCheckInterval;
}

}  // namespace inkcast
