#include "inkcast/lines/chains.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "inkcast/scene/weld.h"

namespace inkcast {
namespace {

void pair_straightest(const Segments& segments, std::vector<End>& ends,
                      std::vector<End>& partners) {
  constexpr std::size_t kMostEnds = 16;
  constexpr float kSharpestTurn = -0.5F;  // The cosine between the two, as they leave.
  if (ends.size() > kMostEnds) return;
  std::array<Vec3f, kMostEnds> ways;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const auto& points = segments[ends[i] / 2].ends;
    ways[i] = (points[1 - ends[i] % 2] - points[ends[i] % 2]).normalized();
  }
  for (std::size_t left = ends.size(); left >= 2; left -= 2) {
    float best = kSharpestTurn;
    std::pair<End, End> pair{kLoose, kLoose};
    for (std::size_t i = 0; i < ends.size(); ++i) {
      for (std::size_t j = 0; j < i && partners[ends[i]] == kLoose; ++j) {
        if (partners[ends[j]] != kLoose || ways[i].dot(ways[j]) >= best) continue;
        best = ways[i].dot(ways[j]);
        pair = {ends[i], ends[j]};
      }
    }
    if (pair.first == kLoose) return;
    partners[pair.first] = pair.second;
    partners[pair.second] = pair.first;
  }
}

}  // namespace

Chains::Chains(std::span<const End> partners) {
  std::vector<std::uint8_t> used(partners.size() / 2);
  entries.reserve(used.size());
  // Open chains first, each from a loose end. What is left is loops.
  for (const bool loop : {false, true}) {
    for (End first = 0; first < partners.size(); ++first) {
      if ((!loop && partners[first] != kLoose) || used[first / 2] != 0) continue;
      starts.push_back(static_cast<std::uint32_t>(entries.size()));
      closed.push_back(loop);
      for (End end = first; end != kLoose && used[end / 2] == 0; end = partners[end ^ 1U]) {
        used[end / 2] = 1;
        entries.push_back(end);
      }
    }
  }
  starts.push_back(static_cast<std::uint32_t>(entries.size()));
}

std::vector<End> pair_equal_ends(const Segments& segments) {
  const auto count = static_cast<End>(2 * segments.size());
  const auto same = [&](End a, End b) {
    const Segment& first = segments[a / 2];
    const Segment& second = segments[b / 2];
    return first.ends[a % 2] == second.ends[b % 2] && first.kind == second.kind &&
           first.object == second.object;
  };
  // Each slot of the table heads a list of the ends at one place.
  const std::size_t slots = std::bit_ceil(std::size_t{2} * count + 2);
  const int shift = 64 - std::countr_zero(slots);
  std::vector<End> table(slots, kLoose);
  std::vector<End> earlier(count);
  std::vector<std::uint32_t> places;
  places.reserve(count);
  for (End end = 0; end < count; ++end) {
    std::size_t slot = hash_position(segments[end / 2].ends[end % 2]) >> shift;
    while (table[slot] != kLoose && !same(table[slot], end)) slot = (slot + 1) & (slots - 1);
    earlier[end] = std::exchange(table[slot], end);
    if (earlier[end] == kLoose) places.push_back(static_cast<std::uint32_t>(slot));
  }

  std::vector<End> partners(count, kLoose);
  std::vector<End> ends;
  for (const std::uint32_t slot : places) {
    ends.clear();
    for (End end = table[slot]; end != kLoose; end = earlier[end]) ends.push_back(end);
    if (ends.size() == 2) {
      partners[ends[0]] = ends[1];
      partners[ends[1]] = ends[0];
    } else if (ends.size() > 2) {
      pair_straightest(segments, ends, partners);
    }
  }
  return partners;
}

}  // namespace inkcast
