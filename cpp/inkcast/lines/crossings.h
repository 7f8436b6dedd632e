#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/core/math.h"

namespace inkcast {

/// A segment in the picture: x, y and *nearness*, which grows towards the eye and is linear there.
struct Projected {
  Vec3f from;
  Vec3f to;
  /// For an outline that surely hides what is behind it, the sign of cross(to - from, p - from) for
  /// the points p that it covers. Otherwise 0.
  float covers = 0;
};

/// Where a nearer outline crosses a segment.
struct Crossing {
  float share;  ///< Of the way along the segment.
  /// 1 if the segment is surely hidden just after this, -1 if just before, or else 0.
  int hides;
};

/// The outlines of everything that may hide a line, sorted into a grid over the picture. A line
/// can pass behind something only where it crosses one.
class Crossings {
 public:
  /// `outlines` must outlive it.
  explicit Crossings(std::span<const Projected> outlines);

  /// Appends, in no order and perhaps more than once, where nearer outlines cross a segment.
  /// One that is nearer by less than `margin` is not sure to hide it.
  /// With `farther`, the other outlines count too.
  void find(const Projected& segment, float margin, bool farther, std::vector<Crossing>& out) const;

 private:
  /// Calls `visit(first, last)` on each row of cells that the segment may touch.
  template <class Visit>
  void for_rows(const Projected& segment, const Visit& visit) const;

  Vec2f origin_ = Vec2f::Zero();
  float cells_per_pixel_ = 1;
  int columns_ = 1;
  int rows_ = 1;
  std::vector<std::uint32_t> starts_;
  std::span<const Projected> outlines_;
  Buffer<std::uint32_t> entries_;
  /// The entries' ends, as x, y, x and y, so that several are tested at once.
  std::array<Buffer<float>, 4> ends_;
};

}  // namespace inkcast
