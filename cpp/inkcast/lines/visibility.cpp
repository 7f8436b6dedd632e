#include "inkcast/lines/visibility.h"

#include <algorithm>
#include <cmath>

#include "inkcast/lines/doubts.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

// In pixels.
constexpr float kLongestPiece = 32;
constexpr float kLongestSuspect = 2;
constexpr float kLongestUntested = 6;
constexpr float kTolerance = 0.15F;

/// A stretch that one ray judges.
struct Piece {
  Stretch stretch;
  float pixels;
  /// The depth at `from` over that at `to`, or 1 if that does not foreshorten.
  float depth_ratio;
  bool covered;  ///< Whether a crossing shows it to be hidden, so that it needs no ray.
  bool suspect;  ///< Whether its segment may pierce a surface, so that its ends need rays too.

  /// The share of the segment at a share of the way along the piece's picture.
  float share_at(float along) const {
    const float share = along * depth_ratio / (along * depth_ratio + 1 - along);
    return stretch.from + share * (stretch.to - stretch.from);
  }
};

/// Cuts a segment, entered by `entry`, at its crossings and into short lengths.
void cut(const Lens& lens, Projected picture, End entry, bool suspect, bool bounds,
         const Crossings& crossings, std::vector<Crossing>& found, std::vector<Piece>& out) {
  const bool backwards = entry % 2 == 1;
  if (backwards) std::swap(picture.from, picture.to);
  const float pixels = (picture.to - picture.from).head<2>().norm();
  found.clear();
  const float margin = kTolerance * lens.pixel * (lens.orthographic ? 1 : picture.from.z());
  if (pixels > kTolerance) crossings.find(picture, margin, bounds, found);
  // Crossings that are too close to part are one, and say nothing of what is hidden unless alike.
  if (found.size() > 1) std::ranges::sort(found, {}, &Crossing::share);
  std::size_t kept = 0;
  for (const Crossing& crossing : found) {
    if (kept > 0 && (crossing.share - found[kept - 1].share) * pixels < kTolerance / 2) {
      if (crossing.hides != found[kept - 1].hides) found[kept - 1].hides = 0;
    } else if (std::min(crossing.share, 1 - crossing.share) * pixels >= kTolerance / 2) {
      found[kept++] = crossing;
    }
  }
  found.resize(kept);
  found.push_back({1, 0});

  const auto weight = [&](float along) {
    return lens.orthographic ? 1 : picture.from.z() + along * (picture.to.z() - picture.from.z());
  };
  const auto share_at = [&](float along) {
    const float share = along >= 1 ? 1 : along * weight(1) / weight(along);
    return backwards ? 1 - share : share;
  };
  const float longest = suspect ? kLongestSuspect : kLongestPiece;
  float start = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const float stop = found[i].share;
    const int parts = 1 + static_cast<int>((stop - start) * pixels / longest);
    const float step = (stop - start) / static_cast<float>(parts);
    for (int part = 1; part <= parts; ++part) {
      const float end = part == parts ? stop : start + step;

      const bool covered = !suspect && ((i > 0 && found[i - 1].hides > 0) || found[i].hides < 0);
      out.push_back({{entry / 2, share_at(start), share_at(end), Seen::Hidden, false, false},
                     step * pixels,
                     weight(end) / weight(start),
                     covered,
                     suspect});
      start = end;
    }
  }
}

/// Cuts and judges a batch of segments that follow each other in their chains.
class Batch {
 public:
  Batch(const Lens& lens, const LineSight& sight, const Segments& segments, const Chains& chains,
        std::size_t begin, std::size_t end)
      : sight_(sight), segments_(segments), chains_(chains), begin_(begin) {
    members_.reserve(end - begin);
    for (std::size_t i = begin; i < end; ++i) {
      const Segment& segment = segments[chains.entries[i] / 2];
      const Projected picture = project(lens, segment);
      const bool test = (picture.to - picture.from).head<2>().norm() > kLongestUntested;
      members_.push_back({picture, 0, test, test && sight.may_pierce(segment)});
    }
  }

  void judge(const Lens& lens, const std::array<Crossings, 2>& crossings,
             std::vector<Piece>& pieces) {
    std::vector<Crossing> scratch;
    pieces.clear();
    pieces.reserve(2 * members_.size());
    auto chain = std::ranges::lower_bound(chains_.starts, begin_);
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const End entry = chains_.entries[begin_ + i];
      Member& member = members_[i];
      member.first_piece = pieces.size();
      cut(lens, member.picture, entry, member.suspect, segments_[entry / 2].bounds(),
          crossings[segments_[entry / 2].smooth ? 1 : 0], scratch, pieces);
      if (*chain != begin_ + i) continue;
      pieces[member.first_piece].stretch.starts_chain = true;
      pieces[member.first_piece].stretch.starts_loop =
          chains_.closed[chain++ - chains_.starts.begin()];
    }
    std::vector<Glance> glances;
    glances.reserve(pieces.size());
    for (const Piece& piece : pieces) {
      const Segment& segment = segments_[piece.stretch.segment];
      if (!piece.covered)
        glances.push_back({&segment, segment.at(piece.share_at(0.5F)), Seen::Hidden});
    }
    sight_.look(glances);
    auto glance = glances.begin();
    for (Piece& piece : pieces) {
      if (!piece.covered) piece.stretch.seen = (glance++)->seen;
    }
  }

  /// Tests the short segments at which visibility may change. Says whether any pierces a surface.
  bool find_suspects(std::span<const Piece> pieces) {
    const auto changes_at = [&](std::size_t i) {
      return i == 0 || i == pieces.size() || pieces[i].stretch.starts_chain ||
             pieces[i].stretch.seen != pieces[i - 1].stretch.seen;
    };
    bool found = false;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      Member& member = members_[i];
      const std::size_t end = i + 1 < members_.size() ? members_[i + 1].first_piece : pieces.size();
      for (std::size_t at = member.first_piece; at <= end && !member.tested; ++at) {
        if (!changes_at(at)) continue;
        member.tested = true;
        member.suspect = sight_.may_pierce(segments_[chains_.entries[begin_ + i] / 2]);
        found = found || member.suspect;
      }
    }
    return found;
  }

 private:
  struct Member {
    Projected picture;
    std::size_t first_piece;
    bool tested;
    bool suspect;
  };

  const LineSight& sight_;
  const Segments& segments_;
  const Chains& chains_;
  std::size_t begin_;
  std::vector<Member> members_;
};

/// A search for where a piece stops being what its middle is, towards one end.
struct Search {
  std::uint32_t piece;
  int end;
  float same;   ///< Along the piece's picture, a place known to be as its middle is.
  float other;  ///< A place that is not, or is yet to be tried.
};

/// Tries each search's far place, drops those that find no change, and narrows the others.
void pursue(const LineSight& sight, const Segments& segments, std::span<const Piece> pieces,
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
  constexpr int kHalvings = 3;  // From half of kLongestSuspect to within kTolerance.
  for (int halving = 0; halving < kHalvings && kept > 0; ++halving) {
    look(searches, 0.5F);
    for (std::size_t i = 0; i < kept; ++i) {
      (changed(i) ? searches[i].other : searches[i].same) =
          (searches[i].same + searches[i].other) / 2;
    }
  }
}

/// Settles doubts, and lists the ends of the pieces that may pass into a surface.
std::vector<Search> plan_searches(std::span<Piece> pieces) {
  std::vector<Search> searches;
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    if (!pieces[i].suspect || pieces[i].pixels <= 3 * kTolerance) continue;
    const float inset = kTolerance / pieces[i].pixels;
    searches.push_back({i, 0, 0.5F, inset});
    searches.push_back({i, 1, 0.5F, 1 - inset});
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
  return {place(segment.ends[0]), place(segment.ends[1]), static_cast<float>(segment.covers)};
}

std::vector<Stretch> split_by_sight(const Lens& lens, const LineSight& sight,
                                    const Segments& segments, const Chains& chains,
                                    const std::array<Crossings, 2>& crossings) {
  std::vector<Piece> pieces;
  collect(chains.entries.size(), 128, pieces, [&](std::size_t begin, std::size_t end, auto& found) {
    Batch batch(lens, sight, segments, chains, begin, end);
    batch.judge(lens, crossings, found);
    if (batch.find_suspects(found)) batch.judge(lens, crossings, found);
  });

  std::vector<Stretch> judged;
  for (const Piece& piece : pieces) judged.push_back(piece.stretch);
  settle_doubts(lens, segments, judged);
  for (std::size_t i = 0; i < judged.size(); ++i) pieces[i].stretch = judged[i];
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
