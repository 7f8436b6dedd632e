#include "inkcast/lines/doubts.h"

#include <algorithm>
#include <vector>

#include "inkcast/scene/disjoint_sets.h"

namespace inkcast {
namespace {

/// The stretches of one chain. On a loop, an index past the last goes on from the first.
struct Chain {
  Stretch& operator[](std::size_t i) const { return stretches[i % stretches.size()]; }
  std::size_t size() const { return stretches.size(); }
  bool loop() const { return stretches[0].starts_loop; }
  void set(std::size_t first, std::size_t end, Seen seen) const {
    for (std::size_t i = first; i < end; ++i) (*this)[i].seen = seen;
  }

  std::span<Stretch> stretches;
};

/// Calls `visit(chain, first, end)` on each longest run of a chain whose `seen` pass a test.
template <class Test, class Visit>
void for_runs(std::span<const Chain> chains, const Test& test, const Visit& visit) {
  for (const Chain& chain : chains) {
    std::size_t start = 0;
    while (chain.loop() && start < chain.size() && test(chain[start].seen)) ++start;
    for (std::size_t first = start; first < start + chain.size(); ++first) {
      std::size_t end = first;
      while (end < start + chain.size() && test(chain[end].seen)) ++end;
      if (end > first) visit(chain, first, end);
      first = end;
    }
  }
}

/// Shows what continues a visible stretch.
void follow_chains(std::span<const Chain> chains) {
  const auto hopeful = [](Seen seen) { return seen != Seen::Hidden && seen != Seen::Doubtful; };
  for_runs(chains, hopeful, [](const Chain& chain, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      if (chain[i].seen == Seen::Visible) return chain.set(first, end, Seen::Visible);
    }
  });
}

/// Shows the runs of rim that lead, end to end in the picture, to a visible stretch.
void bridge_gaps(const Lens& lens, const Segments& segments, std::span<const Chain> chains) {
  constexpr float kReach = 0.5F;  // Pixels.
  constexpr std::size_t kMostRivals = 64;
  struct Tip {
    int column;
    Vec2f place;
    std::uint32_t run;  ///< 0 for all that are visible.
  };
  struct Run {
    const Chain* chain;
    std::size_t first;
    std::size_t end;
  };
  std::vector<Tip> tips;
  std::vector<Run> runs(1);
  const auto add_tip = [&](const Stretch& stretch, float share, std::size_t run) {
    // Two tips within reach share at least one column.
    const Vec2f place = lens.project(segments[stretch.segment].at(share)).head<2>();
    const auto column = static_cast<int>(std::floor(place.x() / kReach));
    for (const int each : {column, column + 1})
      tips.push_back({each, place, static_cast<std::uint32_t>(run)});
  };
  const auto on_rim = [](Seen seen) { return seen == Seen::Rim; };
  for_runs(chains, on_rim, [&](const Chain& chain, std::size_t first, std::size_t end) {
    add_tip(chain[first], chain[first].from, runs.size());
    add_tip(chain[end - 1], chain[end - 1].to, runs.size());
    runs.push_back({&chain, first, end});
  });
  if (tips.empty()) return;
  for (const Chain& chain : chains) {
    for (std::size_t i = 0; i < chain.size(); ++i) {
      const Stretch& stretch = chain.stretches[i];
      if (stretch.seen != Seen::Visible || !segments[stretch.segment].bounds()) continue;
      add_tip(stretch, stretch.to, 0);
      if (i == 0 || chain[i - 1].seen != Seen::Visible) add_tip(stretch, stretch.from, 0);
    }
  }
  std::ranges::sort(tips, {}, [](const Tip& tip) { return std::pair(tip.column, tip.place.y()); });
  DisjointSets joined(runs.size());
  for (std::size_t i = 0; i < tips.size(); ++i) {
    for (std::size_t j = i + 1; j < std::min(tips.size(), i + kMostRivals); ++j) {
      if (tips[j].column != tips[i].column || tips[j].place.y() > tips[i].place.y() + kReach) break;
      joined.join(tips[i].run, tips[j].run);
    }
  }
  for (std::uint32_t i = 1; i < runs.size(); ++i) {
    if (joined.find(i) == 0) runs[i].chain->set(runs[i].first, runs[i].end, Seen::Visible);
  }
}

/// Hides what is still unsure, but for kinks between visible stretches. Those are kept where they
/// are too short to show as a second line, so that the stroke is not broken.
void keep_kinks(const Lens& lens, const Segments& segments, std::span<const Chain> chains) {
  constexpr float kLongestKink = 3;  // Pixels.
  for_runs(chains, unsure, [&](const Chain& chain, std::size_t first, std::size_t end) {
    float length = 0;
    for (std::size_t i = first; i < end && length <= kLongestKink; ++i) {
      const Segment& segment = segments[chain[i].segment];
      length += (lens.project(segment.at(chain[i].to)) - lens.project(segment.at(chain[i].from)))
                    .head<2>()
                    .norm();
    }
    const bool inner = chain.loop() || (first > 0 && end < chain.size());
    const bool kink = inner && length <= kLongestKink && chain[first - 1].seen == Seen::Visible &&
                      chain[end].seen == Seen::Visible;
    chain.set(first, end, kink ? Seen::Visible : Seen::Hidden);
  });
}

}  // namespace

void settle_doubts(const Lens& lens, const Segments& segments, std::span<Stretch> stretches) {
  if (std::ranges::none_of(stretches, unsure, &Stretch::seen)) return;
  std::vector<Chain> chains;
  for (std::size_t first = 0, end = 1; first < stretches.size(); first = end++) {
    while (end < stretches.size() && !stretches[end].starts_chain) ++end;
    chains.push_back({stretches.subspan(first, end - first)});
  }
  follow_chains(chains);
  bridge_gaps(lens, segments, chains);
  keep_kinks(lens, segments, chains);
}

}  // namespace inkcast
