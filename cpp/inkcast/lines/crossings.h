#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/lines/projected.h"

namespace inkcast {

/// Where an outline crosses a segment.
struct Crossing {
  float share;  ///< Of the way along the segment.
  /// 1 if the segment is surely hidden just after this, -1 if just before, or else 0.
  int hides;
};

/// The outlines of everything that may hide a line, sorted into a grid over the picture. A line
/// can pass behind something only where it crosses one.
class Crossings {
 public:
  explicit Crossings(std::span<const std::span<const Projected>> lists);

  /// Appends, in no order and perhaps more than once, where nearer outlines cross a segment.
  /// One that is nearer by less than `margin` is not sure to hide it. With `farther`, the other
  /// outlines count too.
  void find(const Projected& segment, float margin, bool farther, std::vector<Crossing>& out) const;

 private:
  /// Calls `visit(first, last)` on each row of cells that the segment may touch.
  template <class Visit>
  void for_rows(const Projected& segment, const Visit& visit) const;
  /// As `find`, among the entries [first, end).
  void search(const Projected& segment, float margin, bool farther, std::uint32_t first,
              std::uint32_t end, std::vector<Crossing>& out) const;

  Vec2f origin_ = Vec2f::Zero();
  float cells_per_pixel_ = 1;
  int columns_ = 1;
  int rows_ = 1;
  std::vector<std::uint32_t> starts_;
  /// The entries' ends, by coordinate, so that many are tested at once.
  std::array<Buffer<float>, 3> from_;
  std::array<Buffer<float>, 3> to_;
  Buffer<std::int8_t> covers_;
};

}  // namespace inkcast
