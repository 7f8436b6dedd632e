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

/// The ends of segments, listed by a hash of their places. Few lists hold two places.
struct EndLists {
  explicit EndLists(const Segments& segments) : earlier(2 * segments.size()) {
    const auto count = static_cast<End>(earlier.size());
    const std::size_t slots = std::bit_ceil(std::size_t{4} * count + 2);
    const int shift = 64 - std::countr_zero(slots);
    std::vector<End> table(slots, kLoose);
    std::vector<std::uint8_t> buried(count + 1);
    for (End end = 0; end < count; ++end) {
      const std::uint64_t hash = hash_position(segments[end / 2].ends[end % 2]);
      earlier[end] = std::exchange(table[hash >> shift], end);
      buried[std::min(earlier[end], count)] = 1;
    }
    heads.resize(count);
    std::size_t found = 0;
    for (End end = 0; end < count; ++end) {
      heads[found] = end;
      found += (earlier[end] != kLoose ? 1U : 0U) & ~buried[end];
    }
    heads.resize(found);
  }

  Buffer<End> earlier;  ///< For each end, the next in its list.
  Buffer<End> heads;    ///< Of the lists that hold more than one.
};

}  // namespace

Chains::Chains(std::span<const End> partners)
    : entries(partners.size() / 2), links(entries.size(), Link::Continues) {
  std::vector<std::uint8_t> used(entries.size());
  std::size_t count = 0;
  const auto follow = [&](End first, Link link) {
    if (used[first / 2] != 0) return;
    links[count] = link;
    for (End end = first; end != kLoose && used[end / 2] == 0; end = partners[end ^ 1U]) {
      used[end / 2] = 1;
      entries[count++] = end;
    }
  };
  // Open chains first, each from a loose end. What is left is loops.
  for (End first = 0; first < partners.size(); ++first) {
    if (partners[first] == kLoose) follow(first, Link::StartsChain);
  }
  for (End first = 0; count < entries.size(); first += 2) follow(first, Link::StartsLoop);
}

Chains chain_segments(const Segments& segments) {
  const auto count = static_cast<End>(2 * segments.size());
  const auto place = [&](End end) -> const Vec3f& { return segments[end / 2].ends[end % 2]; };
  const auto line = [&](End end) {
    return std::pair(segments[end / 2].object, segments[end / 2].kind);
  };
  EndLists lists(segments);
  std::vector<End> partners(count, kLoose);
  std::vector<std::uint8_t> crowded(count);
  const auto join = [&](End a, End b) {
    partners[a] = b;
    partners[b] = a;
  };
  std::vector<End> ends;
  for (End head : lists.heads) {
    if (const End other = lists.earlier[head]; lists.earlier[other] == kLoose) {
      if (place(head) == place(other) && line(head) == line(other)) join(head, other);
      continue;
    }
    // Takes the ends of one line at one place off the list at a time.
    while (head != kLoose) {
      ends.assign(1, std::exchange(head, lists.earlier[head]));
      for (End* link = &head; *link != kLoose;) {
        const bool here = place(*link) == place(ends[0]);
        if (here && line(*link) == line(ends[0])) {
          ends.push_back(std::exchange(*link, lists.earlier[*link]));
          continue;
        }
        if (here) crowded[*link] = crowded[ends[0]] = 1;
        link = &lists.earlier[*link];
      }
      if (ends.size() == 2) join(ends[0], ends[1]);
      if (ends.size() > 2) pair_straightest(segments, ends, partners);
      if (ends.size() > 2 || crowded[ends[0]] != 0) {
        for (const End end : ends) crowded[end] = 1;
      }
    }
  }
  Chains chains(partners);
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Link least = crowded[chains.entries[i]] != 0 ? Link::PassesJunction : Link::Continues;
    chains.links[i] = std::max(chains.links[i], least);
  }
  return chains;
}

}  // namespace inkcast
