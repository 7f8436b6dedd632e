#include "inkcast/lines/doubts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "inkcast/scene/collect.h"
#include "inkcast/scene/disjoint_sets.h"

namespace inkcast {
namespace {

// In pixels.
constexpr float kReach = 0.5F;
constexpr float kLongestKink = 3;

/// Stretches [first, end) of a chain. On a loop, an index past the last goes on from the first.
struct Run {
  Stretch& operator[](std::size_t i) const {
    return chain[i < chain.size() ? i : i % chain.size()];
  }
  bool loop() const { return chain[0].link == Link::StartsLoop; }
  void set(Seen seen) const {
    for (std::size_t i = first; i < end; ++i) (*this)[i].seen = seen;
  }

  std::span<Stretch> chain;
  std::size_t first;
  std::size_t end;
};

/// Calls `visit(run)` on each longest run of contour or border whose `seen` pass a test.
template <class Test, class Visit>
void for_runs(Sheaf& sheaf, const Test& test, const Visit& visit) {
  const std::span all(sheaf.stretches);
  for (std::size_t begin = 0, end = 1; begin < all.size(); begin = end++) {
    while (end < all.size() && !starts(all[end].link)) ++end;
    if (!sheaf.segments[all[begin].segment].bounds()) continue;
    Run run{all.subspan(begin, end - begin), 0, 0};
    while (run.loop() && run.first < run.chain.size() && test(run[run.first].seen)) ++run.first;
    for (const std::size_t stop = run.first + run.chain.size(); run.first < stop;) {
      run.end = run.first;
      while (run.end < stop && test(run[run.end].seen)) ++run.end;
      if (run.end > run.first) visit(run);
      run.first = run.end + 1;
    }
  }
}

Vec2f place_of(const Lens& lens, const Sheaf& sheaf, const Stretch& stretch, bool far_end) {
  return lens.project(sheaf.segments[stretch.segment].at(far_end ? stretch.to : stretch.from))
      .head<2>();
}

/// Shows what continues a visible stretch.
void follow_chains(Sheaf& sheaf) {
  const auto hopeful = [](Seen seen) { return seen != Seen::Hidden && seen != Seen::Doubtful; };
  for_runs(sheaf, hopeful, [](const Run& run) {
    bool anchored = false;
    for (std::size_t i = run.first; i < run.end && !anchored; ++i)
      anchored = run[i].seen == Seen::Visible;
    if (anchored) run.set(Seen::Visible);
  });
}

/// The ends of runs of rim, sorted by row of the picture and then from the left.
class Tips {
 public:
  struct Tip {
    int row;
    float x;
    std::uint32_t run;
    auto operator<=>(const Tip&) const = default;
  };

  void add(const Vec2f& place, std::uint32_t run) {
    // In both of the rows from which it can be reached.
    for (const float y : {place.y() - kReach, place.y() + kReach})
      tips_.push_back({row_of(y), place.x(), run});
  }
  void sort() { std::sort(tips_.begin(), tips_.end()); }

  /// Calls `visit(run)` on those near a place.
  template <class Visit>
  void near(const Vec2f& place, const Visit& visit) const {
    constexpr int kMostRivals = 64;
    const int row = row_of(place.y());
    auto tip = std::lower_bound(tips_.begin(), tips_.end(), Tip{row, place.x() - kReach, 0});
    for (int i = 0; i < kMostRivals && tip != tips_.end(); ++i, ++tip) {
      if (tip->row != row || tip->x > place.x() + kReach) break;
      visit(tip->run);
    }
  }

 private:
  static int row_of(float y) { return static_cast<int>(std::floor(y / (2 * kReach))); }

  std::vector<Tip> tips_;
};

/// Shows the runs of rim that lead, end to end in the picture, to a visible stretch.
void bridge_gaps(const Lens& lens, std::span<Sheaf> sheaves) {
  std::vector<Run> runs;
  std::vector<Vec2f> ends;
  for (Sheaf& sheaf : sheaves) {
    const auto on_rim = [](Seen seen) { return seen == Seen::Rim; };
    for_runs(sheaf, on_rim, [&](const Run& run) {
      runs.push_back(run);
      ends.push_back(place_of(lens, sheaf, run[run.first], false));
      ends.push_back(place_of(lens, sheaf, run[run.end - 1], true));
    });
  }
  if (runs.empty()) return;
  Tips tips;
  for (std::uint32_t i = 0; i < ends.size(); ++i) tips.add(ends[i], i / 2);
  tips.sort();

  std::vector<std::uint32_t> anchored;
  collect(sheaves.size(), 1, anchored, [&](std::size_t index, std::size_t /*end*/, auto& found) {
    Sheaf& sheaf = sheaves[index];
    const auto note = [&found](std::uint32_t run) { found.push_back(run); };
    const auto visible = [](Seen seen) { return seen == Seen::Visible; };
    for_runs(sheaf, visible, [&](const Run& run) {
      tips.near(place_of(lens, sheaf, run[run.first], false), note);
      for (std::size_t i = run.first; i < run.end; ++i)
        tips.near(place_of(lens, sheaf, run[i], true), note);
    });
  });
  const auto shown = static_cast<std::uint32_t>(runs.size());
  DisjointSets joined(runs.size() + 1);
  for (const std::uint32_t run : anchored) joined.join(run, shown);
  for (std::uint32_t i = 0; i < ends.size(); ++i)
    tips.near(ends[i], [&](std::uint32_t run) { joined.join(run, i / 2); });
  for (std::uint32_t i = 0; i < runs.size(); ++i) {
    if (joined.find(i) == joined.find(shown)) runs[i].set(Seen::Visible);
  }
}

/// Hides what is still unsure, but for kinks between visible stretches. Those are kept where they
/// are too short to show as a second line, so that the stroke is not broken.
void keep_kinks(const Lens& lens, Sheaf& sheaf) {
  for_runs(sheaf, unsure, [&](const Run& run) {
    const bool inner = run.loop() || (run.first > 0 && run.end < run.chain.size());
    bool kink =
        inner && run[run.first - 1].seen == Seen::Visible && run[run.end].seen == Seen::Visible;
    float length = 0;
    for (std::size_t i = run.first; i < run.end && kink; ++i) {
      length += (place_of(lens, sheaf, run[i], true) - place_of(lens, sheaf, run[i], false)).norm();
      kink = length <= kLongestKink;
    }
    run.set(kink ? Seen::Visible : Seen::Hidden);
  });
}

}  // namespace

void settle_doubts(const Lens& lens, std::span<Sheaf> sheaves) {
  parallel_for(sheaves.size(), 1, [&](std::size_t i) { follow_chains(sheaves[i]); });
  bridge_gaps(lens, sheaves);
  parallel_for(sheaves.size(), 1, [&](std::size_t i) { keep_kinks(lens, sheaves[i]); });
}

}  // namespace inkcast
