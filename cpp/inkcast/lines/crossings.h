#pragma once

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
};

/// The outlines of everything that may hide a line, sorted into a grid over the picture. A line
/// can pass behind something only where it crosses one.
class Crossings {
 public:
  explicit Crossings(std::span<const Projected> outlines);

  /// Appends, in no order and perhaps more than once, the shares of the way along a segment at
  /// which a nearer outline crosses it.
  void find(const Projected& segment, std::vector<float>& shares) const;

 private:
  /// Calls `visit(first, last)` on each row of cells that the segment may touch.
  template <class Visit>
  void for_rows(const Projected& segment, const Visit& visit) const;

  Vec2f origin_ = Vec2f::Zero();
  float cells_per_pixel_ = 1;
  int columns_ = 1;
  int rows_ = 1;
  std::vector<std::uint32_t> starts_;
  Buffer<Projected> entries_;
};

}  // namespace inkcast
