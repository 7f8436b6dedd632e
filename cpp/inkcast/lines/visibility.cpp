#include "inkcast/lines/visibility.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

// In pixels.
constexpr float kLongestPiece = 32;
constexpr float kLongestSuspect = 2;
constexpr float kTolerance = 0.15F;
/// How far a line may run without a ray, where it is not known to pierce nothing.
constexpr float kLongestUntested = 6;
/// Longer edges of a mesh are tested for that, since the answer is remembered.
constexpr float kLongestUntestedEdge = 2;

/// A segment, in its place in a chain.
struct Member {
  const Segment* segment;
  Projected picture;  ///< In the chain's direction.
  float pixels;
  std::uint32_t first_piece;
  bool backwards;
  bool tested;
  bool suspect;  ///< Whether it may pierce a surface.
};

/// A part of a member that one ray can judge.
struct Piece {
  std::uint32_t member;
  float from;  ///< Of the way along the member's picture.
  float to;
  Seen seen;
  bool covered;  ///< Whether a crossing shows it to be hidden, so that it needs no ray.
  bool follows;  ///< Whether nothing is known that sets it apart from the piece before.
};

/// A search for where a piece stops being what its middle is, towards one end.
struct Search {
  std::uint32_t piece;
  float same;   ///< Along the member's picture, a place known to be as the piece's middle is.
  float other;  ///< A place that is not, or is yet to be tried.
  Seen beyond;
};

/// Sorts a segment's crossings and drops those at its ends. Says whether any was at each end.
std::pair<bool, bool> tidy(std::vector<Crossing>& found, float pixels) {
  std::ranges::sort(found, {}, &Crossing::share);
  const float reach = kTolerance / 2 / std::max(pixels, kTolerance / 2);
  const std::pair at_ends(found.front().share <= reach, found.back().share >= 1 - reach);
  // Crossings that are too close to part are one, and say nothing of what is hidden unless alike.
  std::size_t kept = 0;
  for (const Crossing& crossing : found) {
    if (kept > 0 && crossing.share - found[kept - 1].share < reach) {
      if (crossing.hides != found[kept - 1].hides) found[kept - 1].hides = 0;
    } else if (crossing.share > reach && crossing.share < 1 - reach) {
      found[kept++] = crossing;
    }
  }
  found.resize(kept);
  return at_ends;
}

/// Cuts and judges a batch of segments that follow each other in their chains.
class Batch {
 public:
  Batch(const Lens& lens, const LineSight& sight, const std::array<Crossings, 2>& crossings,
        const Sheaf& sheaf, std::size_t begin, std::size_t end)
      : lens_(lens), sight_(sight), crossings_(crossings), sheaf_(sheaf) {
    members_.reserve(end - begin);
    for (const End entry : std::span(sheaf.chains.entries).subspan(begin, end - begin)) {
      const Segment& segment = sheaf.segments[entry / 2];
      const Projected picture = project(lens, segment);
      const std::array ends{&picture.from, &picture.to};
      const float pixels = (picture.to - picture.from).head<2>().norm();
      const bool test = pixels > (segment.corner < 0 ? kLongestUntested : kLongestUntestedEdge);
      members_.push_back({&segment,
                          {*ends[entry % 2], *ends[1 - entry % 2], 0},
                          pixels,
                          0,
                          entry % 2 == 1,
                          test,
                          false});
    }
    for (Member& member : members_)
      member.suspect = member.tested && sight.may_pierce(*member.segment);
    links_ = std::span(sheaf.chains.links).subspan(begin, end - begin);
  }

  void split(std::vector<Stretch>& out) {
    judge();
    if (find_suspects()) judge();
    const std::vector<Search> changes = find_piercings();
    auto change = changes.begin();
    out.reserve(pieces_.size() + changes.size());
    for (std::uint32_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const Member& member = members_[piece.member];
      const auto segment = static_cast<std::uint32_t>(member.segment - sheaf_.segments.data());
      Link link = i == member.first_piece ? links_[piece.member] : Link::Continues;
      float from = share_at(member, piece.from);
      const auto take = [&](float along, Seen seen) {
        const float to = share_at(member, along);
        out.push_back(
            {segment, std::exchange(from, to), to, seen, std::exchange(link, Link::Continues)});
      };
      Seen last = piece.seen;
      for (; change != changes.end() && change->piece == i; ++change) {
        const bool early = change->other < change->same;
        take((change->same + change->other) / 2, early ? change->beyond : piece.seen);
        if (!early) last = change->beyond;
      }
      take(piece.to, last);
    }
  }

 private:
  /// The share of a member's segment at a share of the way along its picture.
  float share_at(const Member& member, float along) const {
    const float near = along * (lens_.orthographic ? 1 : member.picture.to.z());
    const float far = (1 - along) * (lens_.orthographic ? 1 : member.picture.from.z());
    return (member.backwards ? far : near) / (near + far);
  }
  Glance glance(const Piece& piece, float along) const {
    const Member& member = members_[piece.member];
    return {member.segment, member.segment->at(share_at(member, along)), Seen::Hidden};
  }

  /// Cuts a member at its crossings and into short lengths. Says whether the next may follow it.
  bool cut(std::uint32_t index, bool follows) {
    Member& member = members_[index];
    const Segment& segment = *member.segment;
    member.first_piece = static_cast<std::uint32_t>(pieces_.size());
    const float margin =
        kTolerance * lens_.pixel * (lens_.orthographic ? 1 : member.picture.from.z());
    found_.clear();
    crossings_[segment.smooth ? 1 : 0].find(member.picture, margin, segment.bounds(), found_);
    const auto [at_start, at_end] =
        found_.empty() ? std::pair(false, false) : tidy(found_, member.pixels);
    found_.push_back({1, 0});

    follows = follows && !at_start && !member.suspect;
    const float longest = member.suspect ? kLongestSuspect : kLongestPiece;
    float start = 0;
    bool behind = false;
    for (const auto& [stop, hides] : found_) {
      const bool covered = !member.suspect && (behind || hides < 0);
      const int parts =
          covered ? 1 : 1 + static_cast<int>((stop - start) * member.pixels / longest);
      for (int left = parts; left > 0; --left) {
        const float end = left == 1 ? stop : start + (stop - start) / static_cast<float>(left);
        pieces_.push_back({index, std::exchange(start, end), end, Seen::Hidden, covered,
                           std::exchange(follows, false)});
      }
      behind = hides > 0;
    }
    return !at_end && !member.suspect;
  }

  void judge() {
    pieces_.clear();
    pieces_.reserve(3 * members_.size());
    bool open = false;
    for (std::uint32_t i = 0; i < members_.size(); ++i) {
      open = cut(i, open && links_[i] == Link::Continues &&
                        members_[i].segment->stands_as(*members_[i - 1].segment));
    }

    std::vector<std::uint32_t> samples;
    samples.reserve(pieces_.size());
    float unsampled = 0;
    for (std::uint32_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const Member& member = members_[piece.member];
      unsampled += (piece.to - piece.from) * member.pixels /
                   (member.tested ? kLongestPiece : kLongestUntested);
      if (piece.follows && i + 1 < pieces_.size() && pieces_[i + 1].follows && unsampled < 1)
        continue;
      samples.push_back(i);
      unsampled = 0;
    }
    look(samples);
    std::vector<std::uint32_t> others;
    for (std::size_t i = 1; i < samples.size(); ++i) {
      const Seen seen = pieces_[samples[i]].seen;
      for (std::uint32_t between = samples[i - 1] + 1; between < samples[i]; ++between) {
        pieces_[between].seen = seen;
        if (seen != pieces_[samples[i - 1]].seen) others.push_back(between);
      }
    }
    look(others);
  }

  void look(std::span<const std::uint32_t> indices) {
    glances_.clear();
    glances_.reserve(indices.size());
    std::vector<std::uint32_t> cast(indices.size());
    std::size_t count = 0;
    for (const std::uint32_t i : indices) {
      cast[count] = i;
      count += pieces_[i].covered ? 0 : 1;
    }
    for (const std::uint32_t i : std::span(cast).first(count))
      glances_.push_back(glance(pieces_[i], (pieces_[i].from + pieces_[i].to) / 2));
    sight_.look(glances_);
    for (std::size_t i = 0; i < count; ++i) pieces_[cast[i]].seen = glances_[i].seen;
  }

  /// Tests the short segments at which visibility may change. Says whether any pierces a surface.
  bool find_suspects() {
    bool found = false;
    const auto test = [&](std::size_t piece) {
      Member& member = members_[pieces_[piece].member];
      // No place on a shorter one is far from the right one.
      if (member.tested || member.pixels <= 3 * kTolerance) return;
      member.tested = true;
      member.suspect = sight_.may_pierce(*member.segment);
      found = found || member.suspect;
    };
    test(0);
    test(pieces_.size() - 1);
    for (std::size_t i = 1; i < pieces_.size(); ++i) {
      const std::uint32_t member = pieces_[i].member;
      if (pieces_[i].seen == pieces_[i - 1].seen &&
          (member == pieces_[i - 1].member || !starts(links_[member])))
        continue;
      test(i - 1);
      test(i);
    }
    return found;
  }

  /// Tries both ends of each piece of a suspect, and narrows down the changes that it finds.
  std::vector<Search> find_piercings() {
    std::vector<Search> searches;
    for (std::uint32_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const Member& member = members_[piece.member];
      if (!member.suspect || (piece.to - piece.from) * member.pixels <= 3 * kTolerance) continue;
      const float inset = kTolerance / member.pixels;
      for (const float end : {piece.from + inset, piece.to - inset})
        searches.push_back({i, (piece.from + piece.to) / 2, end, piece.seen});
    }
    constexpr int kHalvings = 3;  // From half of kLongestSuspect to within kTolerance.
    for (int round = 0; round <= kHalvings && !searches.empty(); ++round) {
      const auto next = [round](const Search& search) {
        return round == 0 ? search.other : (search.same + search.other) / 2;
      };
      glances_.clear();
      for (const Search& search : searches)
        glances_.push_back(glance(pieces_[search.piece], next(search)));
      sight_.look(glances_);
      for (std::size_t i = 0; i < searches.size(); ++i) {
        Search& search = searches[i];
        const bool changed = glances_[i].seen != pieces_[search.piece].seen;
        (changed ? search.other : search.same) = next(search);
        if (round == 0) search.beyond = glances_[i].seen;
      }
      std::erase_if(searches,
                    [&](const Search& each) { return each.beyond == pieces_[each.piece].seen; });
    }
    return searches;
  }

  const Lens& lens_;
  const LineSight& sight_;
  const std::array<Crossings, 2>& crossings_;
  const Sheaf& sheaf_;
  std::span<const Link> links_;
  std::vector<Member> members_;
  std::vector<Piece> pieces_;
  std::vector<Crossing> found_;
  std::vector<Glance> glances_;
};

}  // namespace

void split_by_sight(const Lens& lens, const LineSight& sight,
                    const std::array<Crossings, 2>& crossings, Sheaf& sheaf) {
  collect(sheaf.segments.size(), 128, sheaf.stretches,
          [&](std::size_t begin, std::size_t end, std::vector<Stretch>& found) {
            Batch(lens, sight, crossings, sheaf, begin, end).split(found);
          });
}

}  // namespace inkcast
