#include "inkcast/lines/visibility.h"

#include <algorithm>
#include <cmath>

#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

// In pixels.
constexpr float kLongestPiece = 16;
constexpr float kTolerance = 0.15F;

/// A stretch that one ray judges.
struct Piece {
  Stretch stretch;
  float pixels;
  /// The depth at `from` over that at `to`, or 1 if that does not foreshorten.
  float depth_ratio;
  /// Whether each end lies where an outline crosses.
  std::array<bool, 2> crossed;

  /// The share of the segment at a share of the way along the piece's picture.
  float share_at(float along) const {
    const float share = along * depth_ratio / (along * depth_ratio + 1 - along);
    return stretch.from + share * (stretch.to - stretch.from);
  }
};

/// Cuts a segment, entered by `entry`, at its crossings and into short lengths.
void cut(const Lens& lens, const Segment& segment, End entry, const Crossings& crossings,
         std::vector<float>& shares, std::vector<Piece>& out) {
  Projected picture = project(lens, segment);
  const bool backwards = entry % 2 == 1;
  if (backwards) std::swap(picture.from, picture.to);
  const float pixels = (picture.to - picture.from).head<2>().norm();
  shares.clear();
  if (pixels > kTolerance) crossings.find(picture, shares);
  if (shares.size() > 1) std::ranges::sort(shares);
  shares.push_back(1);

  const auto weight = [&](float along) {
    return lens.orthographic ? 1 : picture.from.z() + along * (picture.to.z() - picture.from.z());
  };
  const auto share_at = [&](float along) {
    const float share = along >= 1 ? 1 : along * weight(1) / weight(along);
    return backwards ? 1 - share : share;
  };
  float start = 0;
  bool crossed = false;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const float stop = shares[i];
    const bool last = i + 1 == shares.size();
    if (!last && std::min(stop - start, 1 - stop) * pixels < kTolerance / 2) continue;
    const int parts = 1 + static_cast<int>((stop - start) * pixels / kLongestPiece);
    const float step = (stop - start) / static_cast<float>(parts);
    for (int part = 1; part <= parts; ++part) {
      const float end = part == parts ? stop : start + step;
      out.push_back({{entry / 2, share_at(start), share_at(end), Seen::Hidden, false, false},
                     step * pixels,
                     weight(end) / weight(start),
                     {crossed, part == parts && !last}});
      crossed = out.back().crossed[1];
      start = end;
    }
  }
}

bool unsure(Seen seen) { return seen == Seen::Doubtful || seen == Seen::Likely; }

/// Calls `visit(first, end)` on each longest run of a chain's pieces that pass a test. On a loop a
/// run may end past the last piece, and go on from the first.
template <class Test, class Visit>
void for_runs(std::span<Piece> chain, const Test& test, const Visit& visit) {
  const auto passes = [&](std::size_t i) { return test(chain[i % chain.size()].stretch.seen); };
  std::size_t start = 0;
  while (chain[0].stretch.starts_loop && start < chain.size() && passes(start)) ++start;
  for (std::size_t first = start; first < start + chain.size(); ++first) {
    std::size_t end = first;
    while (end < start + chain.size() && passes(end)) ++end;
    if (end > first) visit(first, end);
    first = end;
  }
}

/// Decides each unsure piece of a contour by its neighbours.
void settle_doubts(std::span<Piece> chain) {
  if (std::ranges::none_of(chain, [](const Piece& piece) { return unsure(piece.stretch.seen); }))
    return;
  const auto at = [&](std::size_t i) -> Stretch& { return chain[i % chain.size()].stretch; };
  const auto set = [&](std::size_t first, std::size_t end, Seen seen) {
    for (std::size_t i = first; i < end; ++i) at(i).seen = seen;
  };
  const auto hopeful = [](Seen seen) { return seen == Seen::Visible || seen == Seen::Likely; };
  for_runs(chain, hopeful, [&](std::size_t first, std::size_t end) {
    bool anchored = false;
    for (std::size_t i = first; i < end; ++i) anchored = anchored || at(i).seen == Seen::Visible;
    set(first, end, anchored ? Seen::Visible : Seen::Doubtful);
  });
  // A kink runs back across a face or two, between visible pieces.
  constexpr int kLongestKink = 2;
  for_runs(chain, unsure, [&](std::size_t first, std::size_t end) {
    int segments = 1;
    for (std::size_t i = first + 1; i < end; ++i)
      segments += at(i).segment != at(i - 1).segment ? 1 : 0;
    const bool inner = chain[0].stretch.starts_loop || (first > 0 && end < chain.size());
    const bool kink = inner && segments <= kLongestKink && at(first - 1).seen == Seen::Visible &&
                      at(end).seen == Seen::Visible;
    set(first, end, kink ? Seen::Visible : Seen::Hidden);
  });
}

/// A search for where a piece stops being what its middle is, towards one end.
struct Search {
  std::uint32_t piece;
  int end;
  float same;   ///< Along the piece's picture, a place known to be as its middle is.
  float other;  ///< A place that is not, or is yet to be tried.
};

/// Tries each search's far place, drops those that find no change, and narrows the others.
void pursue(const Sight& sight, const Segments& segments, std::span<const Piece> pieces,
            std::vector<Search>& searches) {
  std::vector<Glance> glances;
  const auto look = [&](std::span<const Search> some, float towards_same) {
    glances.clear();
    for (const Search& search : some) {
      const Piece& piece = pieces[search.piece];
      const Segment& segment = segments[piece.stretch.segment];
      const float along = search.other + towards_same * (search.same - search.other);
      glances.push_back({&segment, segment.at(piece.share_at(along)), Seen::Hidden});
    }
    sight.look(glances);
  };
  const auto changed = [&](std::size_t i) {
    return !unsure(glances[i].seen) && glances[i].seen != pieces[searches[i].piece].stretch.seen;
  };
  look(searches, 0);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    if (changed(i)) searches[kept++] = searches[i];
  }
  searches.resize(kept);
  for (float span = kLongestPiece / 2; span > 2 * kTolerance && kept > 0; span /= 2) {
    look(searches, 0.5F);
    for (std::size_t i = 0; i < kept; ++i) {
      (changed(i) ? searches[i].other : searches[i].same) =
          (searches[i].same + searches[i].other) / 2;
    }
  }
}

/// Settles doubts, and lists the ends of pieces at which visibility may change unforeseen.
std::vector<Search> plan_searches(std::span<Piece> pieces) {
  std::vector<Search> searches;
  for (std::size_t first = 0, end = 1; first < pieces.size(); first = end++) {
    while (end < pieces.size() && !pieces[end].stretch.starts_chain) ++end;
    settle_doubts(pieces.subspan(first, end - first));
    const bool loop = pieces[first].stretch.starts_loop;
    for (std::size_t i = first; i < end; ++i) {
      const Piece& piece = pieces[i];
      const std::array<std::size_t, 2> beside{i == first ? end - 1 : i - 1,
                                              i + 1 == end ? first : i + 1};
      const std::array<bool, 2> loose{!loop && i == first, !loop && i + 1 == end};
      for (int side = 0; side < 2 && piece.pixels > 3 * kTolerance; ++side) {
        if (piece.crossed[side] ||
            (!loose[side] && pieces[beside[side]].stretch.seen == piece.stretch.seen))
          continue;
        const float inset = kTolerance / piece.pixels;
        searches.push_back(
            {static_cast<std::uint32_t>(i), side, 0.5F, side == 0 ? inset : 1 - inset});
      }
    }
  }
  return searches;
}

}  // namespace

Projected project(const Lens& lens, const Segment& segment) {
  const auto place = [&lens](const Vec3f& point) {
    const Vec3f h = lens.to_picture.linear() * point + lens.to_picture.translation();
    const float nearness = lens.orthographic ? -h.z() : 1 / h.z();
    const float scale = lens.orthographic ? 1 : nearness;
    return Vec3f(h.x() * scale, h.y() * scale, nearness);
  };
  return {place(segment.ends[0]), place(segment.ends[1])};
}

std::vector<Stretch> split_by_sight(const Lens& lens, const Sight& sight, const Segments& segments,
                                    const Chains& chains,
                                    const std::array<Crossings, 2>& crossings) {
  std::vector<Piece> pieces;
  collect(chains.entries.size(), 128, pieces, [&](std::size_t begin, std::size_t end, auto& found) {
    std::vector<float> shares;
    found.reserve(2 * (end - begin));
    auto chain = std::ranges::lower_bound(chains.starts, begin);
    for (std::size_t i = begin; i < end; ++i) {
      const Segment& segment = segments[chains.entries[i] / 2];
      const std::size_t first = found.size();
      cut(lens, segment, chains.entries[i], crossings[segment.smooth ? 1 : 0], shares, found);
      if (*chain != i) continue;
      found[first].stretch.starts_chain = true;
      found[first].stretch.starts_loop = chains.closed[chain++ - chains.starts.begin()];
    }
    std::vector<Glance> glances;
    glances.reserve(found.size());
    for (const Piece& piece : found) {
      const Segment& segment = segments[piece.stretch.segment];
      glances.push_back({&segment, segment.at(piece.share_at(0.5F)), Seen::Hidden});
    }
    sight.look(glances);
    for (std::size_t i = 0; i < found.size(); ++i) found[i].stretch.seen = glances[i].seen;
  });

  const std::vector<Search> planned = plan_searches(pieces);
  std::vector<Search> changes;
  collect(planned.size(), 128, changes, [&](std::size_t begin, std::size_t end, auto& found) {
    found.assign(planned.data() + begin, planned.data() + end);
    pursue(sight, segments, pieces, found);
  });

  std::vector<Stretch> stretches;
  stretches.reserve(pieces.size() + changes.size());
  auto change = changes.begin();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Stretch rest = pieces[i].stretch;
    const auto take = [&](float to, bool as_middle) {
      const Seen seen = (rest.seen == Seen::Visible) == as_middle ? Seen::Visible : Seen::Hidden;
      if (!rest.starts_chain && stretches.back().segment == rest.segment &&
          stretches.back().seen == seen) {
        stretches.back().to = to;
      } else {
        stretches.push_back(
            {rest.segment, rest.from, to, seen, rest.starts_chain, rest.starts_loop});
      }
      rest = {rest.segment, to, rest.to, rest.seen, false, false};
    };
    bool as_middle = true;
    for (; change != changes.end() && change->piece == i; ++change) {
      take(pieces[i].share_at((change->same + change->other) / 2), change->end == 1);
      as_middle = change->end == 0;
    }
    take(rest.to, as_middle);
  }
  return stretches;
}

}  // namespace inkcast
