#include "inkcast/lines/strokes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

namespace inkcast {
namespace {

// In pixels.
constexpr float kWidestGap = 0.5F;
constexpr float kDeepestGap = 32;

/// Stretches [first, end) of one chain, all seen or all hidden.
struct Run {
  std::uint32_t first;
  std::uint32_t end;
};

/// Drops the stretches that are not wanted, and makes one of neighbours on a segment.
std::vector<Run> merge_into_runs(std::vector<Stretch>& stretches, bool with_hidden) {
  std::vector<Run> runs;
  std::uint32_t kept = 0;
  Seen before = Seen::Hidden;
  for (const Stretch& stretch : stretches) {
    const bool continues =
        std::exchange(before, stretch.seen) == stretch.seen && !starts(stretch.link);
    if (!with_hidden && stretch.seen != Seen::Visible) continue;
    if (continues && stretches[kept - 1].segment == stretch.segment) {
      stretches[kept - 1].to = stretch.to;
      continue;
    }
    if (!continues) runs.push_back({kept, kept});
    stretches[kept++] = stretch;
    runs.back().end = kept;
  }
  stretches.resize(kept);
  return runs;
}

/// Joins the ends of runs that meet in the picture, nearest first.
std::vector<End> pair_near_ends(const Lens& lens, const Segments& segments,
                                std::span<const Stretch> stretches, std::span<const Run> runs) {
  struct Tip {
    Vec3f picture;
    std::uint64_t group;
  };
  std::vector<Tip> tips;
  tips.reserve(2 * runs.size());
  for (const Run& run : runs) {
    const Stretch& first = stretches[run.first];
    const Stretch& last = stretches[run.end - 1];
    const Segment& segment = segments[first.segment];
    const std::uint64_t group = std::uint64_t{segment.object} << 16U |
                                static_cast<unsigned>(segment.kind) << 8U |
                                static_cast<unsigned>(first.seen);
    tips.push_back({lens.project(segment.at(first.from)), group});
    tips.push_back({lens.project(segments[last.segment].at(last.to)), group});
  }

  // Each tip is listed by its cell of a hashed grid, after searching the cells within its reach.
  constexpr float kCell = 8;
  constexpr int kMostRivals = 64;
  const auto cell = [](float at) {
    return static_cast<std::uint32_t>(static_cast<int>(at / kCell + 4096));
  };
  std::vector<End> heads(std::bit_ceil(2 * tips.size() + 1), kLoose);
  const auto list = [&](std::uint32_t x, std::uint32_t y) -> End& {
    return heads[(x + 7919 * y) & (heads.size() - 1)];
  };
  std::vector<End> earlier(tips.size());
  std::vector<std::tuple<float, End, End>> pairs;
  for (End end = 0; end < tips.size(); ++end) {
    const Vec3f& here = tips[end].picture;
    const float pixel = lens.pixel_size(here.z());
    for (std::uint32_t y = cell(here.y() - kWidestGap); y <= cell(here.y() + kWidestGap); ++y) {
      for (std::uint32_t x = cell(here.x() - kWidestGap); x <= cell(here.x() + kWidestGap); ++x) {
        End other = list(x, y);
        for (int i = 0; other != kLoose && i < kMostRivals; other = earlier[other], ++i) {
          const Vec3f gap = tips[other].picture - here;
          const float across = gap.head<2>().squaredNorm();
          if (across > kWidestGap * kWidestGap || tips[other].group != tips[end].group) continue;
          // A speck must not close on itself and leave its neighbours apart.
          const float selfish =
              other / 2 == end / 2 && runs[end / 2].end - runs[end / 2].first < 3 ? 1 : 0;
          if (std::abs(gap.z()) < kDeepestGap * pixel)
            pairs.emplace_back(across + selfish, other, end);
        }
      }
    }
    earlier[end] = std::exchange(list(cell(here.x()), cell(here.y())), end);
  }
  std::ranges::sort(pairs);
  std::vector<End> partners(tips.size(), kLoose);
  for (const auto& [gap, a, b] : pairs) {
    if (partners[a] != kLoose || partners[b] != kLoose) continue;
    partners[a] = b;
    partners[b] = a;
  }
  return partners;
}

Vec3f outward(const Segment& segment) { return segment.tucked ? -segment.normal : segment.normal; }

/// Builds one stroke after another.
class Pen {
 public:
  Pen(const Lens& lens, Strokes& out) : lens_(lens), out_(out) {}

  void draw(const Segment& segment, float from, float to) {
    constexpr float kSamePlace = 1e-4F;  // Of a pixel.
    const Vec3f start = segment.at(from);
    if (out_.points.size() > first_ &&
        (out_.points.back().unit - start).cwiseAbs().sum() <=
            kSamePlace * lens_.pixel_size(out_.points.back().depth)) {
      StrokePoint& joint = out_.points.back();
      joint.face = segment.face;
      joint.normal += outward(segment);
    } else {
      add(segment, from);
    }
    add(segment, to);
  }

  void finish(Stroke stroke, float shortest) {
    Buffer<StrokePoint>& points = out_.points;
    if (stroke.closed && points.back().unit != points[first_].unit) {
      const StrokePoint start = points[first_];
      points.push_back(start);
    }
    float length = 0;
    for (std::size_t i = first_ + 1; i < points.size() && length <= shortest; ++i) {
      length += (points[i].picture - points[i - 1].picture).norm();
    }
    if (length <= shortest) {
      points.resize(first_);
      return;
    }
    stroke.first = static_cast<std::uint32_t>(first_);
    stroke.end = static_cast<std::uint32_t>(points.size());
    for (; first_ < points.size(); ++first_) points[first_].normal.normalize();
    out_.strokes.push_back(stroke);
  }

 private:
  void add(const Segment& segment, float share) {
    const Vec3f unit = segment.at(share);
    const Vec3f place = lens_.project(unit);
    out_.points.push_back({place.head<2>(), unit, outward(segment), place.z(),
                           segment.strength_at(share), segment.face});
  }

  const Lens& lens_;
  Strokes& out_;
  std::size_t first_ = 0;
};

}  // namespace

Strokes make_strokes(const Lens& lens, Sheaf sheaf, bool with_hidden,
                     const std::array<float, kLineKindNames.size()>& shortest) {
  const Segments& segments = sheaf.segments;
  std::vector<Stretch>& stretches = sheaf.stretches;
  const std::vector<Run> runs = merge_into_runs(stretches, with_hidden);
  const Chains chains(pair_near_ends(lens, segments, stretches, runs));

  Strokes result;
  result.points.reserve(stretches.size() + runs.size());
  Pen pen(lens, result);
  for (std::size_t first = 0, end = 1; first < runs.size(); first = end++) {
    while (end < runs.size() && !starts(chains.links[end])) ++end;
    for (std::size_t i = first; i < end; ++i) {
      const Run& run = runs[chains.entries[i] / 2];
      const bool backwards = chains.entries[i] % 2 == 1;
      for (std::uint32_t step = 0; step < run.end - run.first; ++step) {
        const Stretch& stretch = stretches[backwards ? run.end - 1 - step : run.first + step];
        pen.draw(segments[stretch.segment], backwards ? stretch.to : stretch.from,
                 backwards ? stretch.from : stretch.to);
      }
    }
    const Stretch& sample = stretches[runs[chains.entries[first] / 2].first];
    const Segment& segment = segments[sample.segment];
    pen.finish({0, 0, segment.object, segment.kind, sample.seen == Seen::Hidden,
                chains.links[first] == Link::StartsLoop},
               shortest[static_cast<std::size_t>(segment.kind)]);
  }
  return result;
}

}  // namespace inkcast
